' Carries a worksheet formula to Python and its answer back.
Option Explicit
Option Private Module

#If Mac Then
#Else
    Private Declare PtrSafe Function FindWindowA Lib "user32" (ByVal className As String, ByVal title As String) As LongPtr
#End If

Private reasons As Collection

Public Function CallPython(ByVal formula As String, data As Variant, Optional first As Variant, Optional second As Variant, Optional third As Variant) As Variant
    Dim answer As Variant
    On Error GoTo failed
    #If Mac Then
        answer = MacAnswer(ArgumentsOf(formula, data, first, second, third))
    #Else
        If IsInFunctionWizard() Then
            answer = "The formula is calculated once its arguments are complete. Select the cell, then press F2 and Enter."
        Else
            answer = PythonsAnswer(ArgumentsOf(formula, data, first, second, third))
        End If
    #End If
    ' Python answers with text only to say what is wrong.
    If VarType(answer) = vbString Then CallPython = Fault(answer) Else CallPython = answer
    Exit Function
failed:
    CallPython = Fault(Err.Description & " If the cause is not in the cells, run xlclust doctor.")
End Function

#If Mac Then
#Else
' The wizard calls a formula at every key that is typed. Its usual sign, a disabled toolbar, also shows while a
' workbook opens, so one of Excel's dialogs must be open too, on the calling cell.
Private Function IsInFunctionWizard() As Boolean
    On Error GoTo unknown
    If Application.CommandBars("Standard").Controls(1).Enabled Then Exit Function
    If FindWindowA("bosa_sdm_XL9", vbNullString) = 0 Then Exit Function
    IsInFunctionWizard = KeyOf(Application.Caller) = KeyOf(ActiveCell)
unknown:
End Function
#End If

' Excel raises a dialog over a call that lasts a minute, so Python answers True in good time, and is asked again.
' No workbook is passed: xlwings would look in it for sheets of Python code.
Private Function PythonsAnswer(arguments As Variant) As Variant
    Dim server As Object, answer As Variant
    On Error GoTo unstarted
    Set server = XLPy()
    On Error GoTo 0
    answer = server.CallUDF("xlclust.excel.udf", "begin", arguments)
    Do While VarType(answer) = vbBoolean
        answer = server.CallUDF("xlclust.excel.udf", "collect", Array(arguments(0)))
    Loop
    PythonsAnswer = answer
    Exit Function
unstarted:
    PythonsAnswer = StartFailure(Err.Number, Err.Description)
End Function

Private Function ArgumentsOf(ByVal formula As String, data As Variant, Optional first As Variant, Optional second As Variant, Optional third As Variant) As Variant
    ArgumentsOf = Array(formula, OriginOf(data), ValuesOf(data), ValuesOf(first), ValuesOf(second), ValuesOf(third))
End Function

Private Function OriginOf(data As Variant) As String
    If TypeName(data) = "Range" Then OriginOf = data.Worksheet.Name & "/" & data.Row & "/" & data.Column
End Function

' A whole column is cut off where the sheet's contents end.
Private Function ValuesOf(Optional argument As Variant) As Variant
    Dim used As Range, rowCount As Long, columnCount As Long
    If IsMissing(argument) Then Exit Function
    If TypeName(argument) <> "Range" Then
        ValuesOf = argument
        Exit Function
    End If
    If argument.Areas.Count > 1 Then Err.Raise 5, , "Give one block of cells, not several."
    Set used = argument.Worksheet.UsedRange
    rowCount = Lesser(used.Row + used.Rows.Count - argument.Row, argument.Rows.Count)
    columnCount = Lesser(used.Column + used.Columns.Count - argument.Column, argument.Columns.Count)
    If rowCount > 0 And columnCount > 0 Then ValuesOf = CellValues(argument.Resize(rowCount, columnCount))
End Function

Private Function KeyOf(ByVal cell As Range) As String
    KeyOf = cell.Worksheet.Parent.Name & "/" & cell.Worksheet.Name & "/" & cell.Row & "/" & cell.Column
End Function

Private Function Fault(ByVal reason As String) As Variant
    Fault = CVErr(xlErrValue)
    If reasons Is Nothing Then Set reasons = New Collection
    On Error Resume Next ' there may be no earlier reason, or no calling cell
    reasons.Remove KeyOf(Application.Caller)
    reasons.Add reason, KeyOf(Application.Caller)
End Function

Public Function ReasonFor(ByVal cell As Range) As String
    If Not IsError(cell.Cells(1, 1).Value) Then Exit Function
    ReasonFor = "No reason is on record. Select that cell, then press F2 and Enter."
    On Error Resume Next
    ReasonFor = reasons.Item(KeyOf(cell))
End Function
