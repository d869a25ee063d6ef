' Stand-ins for what the interpreter lacks, with the faults that Excel is known to have.
Option Explicit

Public fileFormat As Long, isShared As Boolean, threadedSheet As String
Public commands As String, logged As String, startError As Long
Public pythonFinishes As Boolean, pythonRuns As Boolean, clickMeanwhile As String
Public pythonIsReal As Boolean, scheduled As String, cancelKey As Long, linkedBook As String
Public toolbarIsGrey As Boolean, dialogWindow As Long, callingCell As String
Public udfAnswer As Variant, udfArguments As Variant, udfDelays As Long

' The interpreter is slow, so the add-in's code reads the same values only once in a run of the tests.
Public Function RememberedRows(ByVal area As Range) As String
    RememberedRows = Recalled(area.Value2)
    If RememberedRows = "" Then RememberedRows = Recalled(area.Value2, JsonRows(CellValues(area)))
End Function

Public Function RememberedHash(ByVal sheet As Worksheet, ByVal liveCells As String) As Double
    Dim contents As Variant, known As String
    contents = Array(sheet.UsedRange.Address, liveCells, sheet.UsedRange.Value2)
    known = Recalled(contents)
    If known = "" Then known = Recalled(contents, Str$(HashOfValues(sheet, liveCells)))
    RememberedHash = Val(known)
End Function

Public Function FakeLinks(ByVal book As Workbook) As Variant
    If book.Name = linkedBook Then FakeLinks = Array("another.xlsx")
End Function

Public Sub FakeOnTime(ByVal moment As Date, ByVal macro As String)
    scheduled = macro
End Sub

Public Sub RunScheduled()
    Dim macro As String
    macro = scheduled
    scheduled = ""
    If macro Like "*!XlclustWatch" Then XlclustWatch
End Sub

' Opening a file closes a new workbook that was never touched.
Public Function FakeOpen(ByVal path As String) As Workbook
    If ActiveWorkbook.Path = "" And ActiveWorkbook.Saved Then ActiveWorkbook.Close False
    BeforeOpening path
    Set FakeOpen = Workbooks.Open(path)
End Function

Public Sub FakeStart()
    If startError <> 0 Then Err.Raise startError
End Sub

Public Function FakeShell(ByVal command As String, ByVal window As Long, ByVal wait As Boolean) As Long
    Dim words As Variant
    FakeStart
    If wait Then commands = commands & command
    If clickMeanwhile <> "" Then XlclustPress clickMeanwhile
    words = Split(command, " ")
    If pythonIsReal Then
        FakeShell = RunPython(command)
    ElseIf pythonFinishes Then
        XlclustDo CLng(words(UBound(words) - 1)), 1, 0, "finish", "", ""
    Else
        FakeShell = 3
    End If
End Function

Public Function FakeScript(ByVal file As String, ByVal handler As String, ByVal request As String) As String
    If file <> "xlclust.applescript" Then FakeScript = RunScript(file, handler, request)
    If handler = "launchPython" Then commands = commands & request
    If handler = "runningPythons" And pythonRuns Then FakeScript = "4243"
End Function

Public Sub FakeLog(ByVal entry As String)
    logged = logged & entry
End Sub

Public Function FakeCaller() As Range
    If callingCell = "" Then Set FakeCaller = ActiveCell Else Set FakeCaller = Range(callingCell)
End Function

Public Function FakeCallUDF(ByVal module As String, ByVal name As String, arguments As Variant) As Variant
    commands = commands & module & "." & name & " "
    If name = "begin" Then udfArguments = arguments
    udfDelays = udfDelays - 1
    If udfDelays >= 0 Then FakeCallUDF = True Else FakeCallUDF = udfAnswer
End Function
