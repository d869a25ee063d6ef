' Writes on the Settings sheet.
Option Explicit
Option Private Module

' The apostrophe keeps it text, whatever it looks like. A row that was folded away comes out, so the change is seen.
Public Sub EnterText(ByVal cell As Range, ByVal text As String)
    cell.Value = "'" & text
    On Error Resume Next ' a sheet may be protected, with this cell unlocked
    cell.EntireRow.Hidden = False
End Sub

' What PutBack needs.
Public Function StateOf(ByVal cell As Range) As Variant
    Dim contents As Variant
    contents = cell.Formula
    If VarType(cell.Value) = vbString And Not cell.HasFormula Then contents = "'" & cell.Value
    StateOf = Array(contents, cell.EntireRow.Hidden)
End Function

Public Sub PutBack(ByVal cell As Range, state As Variant)
    cell.Formula = state(0)
    On Error Resume Next ' as in EnterText
    cell.EntireRow.Hidden = state(1)
End Sub

' Anything else may be typed too, such as several headings.
Public Sub OfferList(ByVal cell As Range, ByVal source As String)
    On Error Resume Next ' a drop-down is not worth failing for
    cell.Validation.Delete
    cell.Validation.Add xlValidateList, xlValidAlertInformation, xlBetween, source
    cell.Validation.ShowError = False
End Sub
