' Carries a formula to Python on macOS, where Excel can start a program only through a script (mac_scripts.py).
' The cells travel in files. The script is given nothing but the name of their folder, which it made itself.
Option Explicit
Option Private Module

#If Mac Then
Private Const FORMULA_SCRIPT As String = "xlclust-formulas.applescript"
Private Const MOST_LETTERS_KEPT As Long = 50000000

Private known As Collection ' of a request and its answer, the oldest first
Private lettersKept As Long

' `arguments` are the formula's name, the origin of its data, and four values or arrays.
Public Function MacAnswer(arguments As Variant) As Variant
    Dim request As String, entry As Variant, answer As Variant
    request = RequestFor(arguments)
    If known Is Nothing Then Set known = New Collection
    For Each entry In known ' not by key, since keys ignore letter case
        If entry(0) = request Then
            MacAnswer = entry(1)
            Exit Function
        End If
    Next entry
    answer = Calculated(request)
    Keep request, answer
    MacAnswer = answer
End Function

' The day is part of it, since periods after today are left out.
Private Function RequestFor(arguments As Variant) As String
    Dim position As Long, grids As String
    For position = 2 To 5
        grids = grids & "," & JsonRows(AsRows(arguments(position)))
    Next position
    RequestFor = "{""day"":" & CLng(Date) & ",""formula"":" & JsonText(arguments(0)) _
        & ",""origin"":" & JsonText(arguments(1)) & ",""arguments"":[" & Mid$(grids, 2) & "]}"
End Function

' Excel hands over a single row, such as {1,2,3}, as an array without columns.
Private Function AsRows(values As Variant) As Variant
    Dim asRow() As Variant, position As Long
    If Not IsArray(values) Or HasColumns(values) Then
        AsRows = AsGrid(values)
        Exit Function
    End If
    ReDim asRow(1 To 1, 1 To UBound(values) - LBound(values) + 1)
    For position = 1 To UBound(asRow, 2)
        asRow(1, position) = values(LBound(values) + position - 1)
    Next position
    AsRows = asRow
End Function

Private Function HasColumns(values As Variant) As Boolean
    On Error Resume Next
    HasColumns = UBound(values, 2) >= 1
End Function

' A grid, or a text that says what is wrong with the cells. A failure to run Python is an error, and is not kept.
Private Function Calculated(request As String) As Variant
    Dim folder As String, outcome As String, answer As Variant, failure As String
    On Error GoTo failed
    folder = AppleScriptTask(FORMULA_SCRIPT, "makeFolder", "")
    WriteLineToFile folder & "/request.json", request
    outcome = AppleScriptTask(FORMULA_SCRIPT, "calculate", folder)
    If outcome <> "grid" And outcome <> "reason" Then Err.Raise 5, , "It gave no answer."
    answer = ReadGrid(folder & "/answer.txt")
    If outcome = "reason" Then Calculated = answer(1, 1) Else Calculated = answer
    RemoveFolder folder
    Exit Function
failed:
    failure = "Python could not be run. (" & Err.Description & ")"
    RemoveFolder folder
    Err.Raise 5, , failure
End Function

Private Sub Keep(request As String, answer As Variant)
    Dim oldest As Variant
    known.Add Array(request, answer)
    lettersKept = lettersKept + Len(request)
    Do While lettersKept > MOST_LETTERS_KEPT And known.Count > 1
        oldest = known.Item(1)
        lettersKept = lettersKept - Len(oldest(0))
        known.Remove 1
    Loop
End Sub

Private Sub WriteLineToFile(ByVal path As String, text As String)
    Dim file As Long
    file = FreeFile
    Open path For Output As #file
    Print #file, text
    Close #file
End Sub

Private Sub RemoveFolder(ByVal folder As String)
    If folder = "" Then Exit Sub
    On Error Resume Next ' either file may be missing
    Kill folder & "/request.json"
    Kill folder & "/answer.txt"
    RmDir folder
End Sub
#End If
