' What runs when Excel loads the add-in. It is apart from the formulas, so that a fault in those cannot show here.
Option Explicit
Option Private Module

Private helpAttempts As Long

Public Sub Auto_Open()
    #If Mac Then
        ' The formulas go without help: whether MacroOptions works here has not been tried.
    #Else
        XlclustRegisterHelp
    #End If
End Sub

' Excel refuses MacroOptions until a workbook is showing, so this tries again for a while.
Public Sub XlclustRegisterHelp()
    On Error Resume Next ' in Protected View even OnTime fails
    DescribeFormulas
    If Err.Number = 0 Then helpAttempts = 120 Else helpAttempts = helpAttempts + 1
    ThisWorkbook.Saved = True
    If helpAttempts < 120 Then Application.OnTime Now + TimeSerial(0, 0, 5), "'" & ThisWorkbook.Name & "'!XlclustRegisterHelp"
End Sub
