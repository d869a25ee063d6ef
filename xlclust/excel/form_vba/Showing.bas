' The way in to the form's add-in, for Asking.bas in the main one.
Option Explicit
Option Private Module

' Returns the form's entries as JSON, or else what went wrong: an error might not reach the other add-in's handler.
Public Function XlclustShowForm(ByVal partsFile As String, ByVal unattended As Boolean) As String
    Dim dialog As XlclustForm
    On Error GoTo failed
    Set dialog = New XlclustForm
    dialog.Fill ReadGrid(partsFile), unattended
    dialog.Show
    XlclustShowForm = JsonRows(dialog.Entries())
    Unload dialog
    Exit Function
failed:
    XlclustShowForm = "error " & Err.Number & ", " & Err.Description
End Function
