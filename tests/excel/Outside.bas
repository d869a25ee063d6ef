' What LibreOffice lacks of Excel for Mac.
Option Explicit

Global tests As Object

Public Function Connect(listener As Object)
    Set tests = listener
End Function

Public Function AppleScriptTask(ByVal script As String, ByVal handler As String, ByVal argument As String) As String
    Dim reply As String
    reply = tests.escapeString(script & vbLf & handler & vbLf & argument)
    If Left(reply, 1) = "-" Then Err.Raise 5, , Mid(reply, 2)
    AppleScriptTask = Mid(reply, 2)
End Function
