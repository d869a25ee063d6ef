' Reads the files that grid_file.py writes, which describes them.
Option Explicit
Option Private Module

' Rows and columns count from 1.
Public Function ReadGrid(ByVal path As String) As Variant
    Dim fields() As String, values() As Variant, row As Long, column As Long, position As Long
    fields = Split(JoinedLines(path), "|")
    ReDim values(1 To CLng(fields(0)), 1 To CLng(fields(1)))
    position = 2
    For row = 1 To UBound(values, 1)
        For column = 1 To UBound(values, 2)
            If Left$(fields(position), 1) = "'" Then
                values(row, column) = Unescaped(Mid$(fields(position), 2))
            Else
                values(row, column) = Val(fields(position)) ' which ignores the user's decimal mark
            End If
            position = position + 1
        Next column
    Next row
    ReadGrid = values
End Function

Private Function Unescaped(ByVal text As String) As String
    Dim pieces() As String, position As Long
    If InStr(text, "\") > 0 Then
        pieces = Split(text, "\")
        For position = 1 To UBound(pieces)
            pieces(position) = ChrW(CLng(Left$(pieces(position), 5))) & Mid$(pieces(position), 6)
        Next position
        text = Join(pieces, "")
    End If
    Unescaped = text
End Function

' Whichever line endings this system takes for its own.
Private Function JoinedLines(ByVal path As String) As String
    Dim file As Long, piece As String, text As String
    file = FreeFile
    Open path For Input As #file
    Do Until EOF(file)
        Line Input #file, piece
        text = text & piece
    Loop
    Close #file
    JoinedLines = Replace(Replace(text, vbCr, ""), vbLf, "")
End Function
