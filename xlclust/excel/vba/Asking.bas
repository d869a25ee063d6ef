' Has the Options form shown. It is in an add-in of its own, so that this one loads and works whatever becomes of it.
Option Explicit
Option Private Module

Private Const FORM_ADDIN As String = "xlclust-form.xlam" ' as in __init__.py

Public Function AskInForm(ByVal partsFile As String, ByVal unattended As Boolean) As String
    Dim entries As String
    ' Given the name of a workbook that is not open, Run would open any such file in the current folder.
    If Not FormIsLoaded() Then Err.Raise 5, , FORM_ADDIN & " is not loaded"
    entries = Application.Run("'" & FORM_ADDIN & "'!XlclustShowForm", partsFile, unattended)
    If Left$(entries, 1) <> "[" Then Err.Raise 5, , "it failed with " & entries
    AskInForm = entries
End Function

Private Function FormIsLoaded() As Boolean
    On Error Resume Next
    FormIsLoaded = Workbooks(FORM_ADDIN).Name <> ""
End Function
