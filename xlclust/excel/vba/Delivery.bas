' Takes all the steps of a delivery or none, within one call from Python. Excel may refuse the next call, so nothing
' is left for that to finish or to put back. The steps are chosen in delivery.py.
Option Explicit
Option Private Module

Private Const CELLS_IN_A_STEP As Long = 4
Private Const CHANGED_MEANWHILE As String = "The sheet was changed while xlclust was working."

Private destination As Workbook
Private opened As Workbook ' the file of steps, and then the report
Private namesAtFirst As String
Private activeAtFirst As String
Private undoSteps As Collection
Private spareSheets As Collection
Private keptSheets As String
Private wasEdited As Boolean, isPointedAt As Boolean ' of the earlier sheet that is being replaced

Public Function Deliver(ByVal book As Workbook, ByVal stepsFile As String) As String
    Dim failure As String, undoFailure As String
    Set destination = book
    namesAtFirst = NameList()
    activeAtFirst = book.ActiveSheet.Name
    Set undoSteps = New Collection
    Set spareSheets = New Collection
    keptSheets = ""

    failure = FailureOfSteps(stepsFile)
    CloseFile
    If failure = "" Then
        DeleteSpareSheets
    Else
        undoFailure = FailureOfUndoing()
    End If
    Thaw
    Deliver = "{""kept"":[" & Mid$(keptSheets, 2) & "],""failure"":" & JsonText(failure) _
        & ",""undo failure"":" & JsonText(undoFailure) & "}"
End Function

Private Function FailureOfSteps(ByVal stepsFile As String) As String
    Dim steps As Variant, row As Long, doing As String
    On Error GoTo fault
    doing = "begin"
    Freeze
    OpenFile stepsFile
    steps = opened.Sheets(1).Range("A1").Resize(opened.Sheets(1).UsedRange.Rows.Count, CELLS_IN_A_STEP).Value
    CloseFile
    For row = 1 To UBound(steps, 1)
        doing = steps(row, 1) & " """ & steps(row, 2) & """"
        TakeStep steps(row, 1), steps(row, 2), steps(row, 3), steps(row, 4)
    Next row
    Exit Function
fault:
    FailureOfSteps = doing & ": " & Err.Description
End Function

Private Sub TakeStep(ByVal action As String, ByVal subject As String, ByVal first As String, ByVal second As String)
    Select Case action
        Case "open": OpenFile subject
        Case "import": ImportSheet subject, first, second
        Case "close": CloseFile
        Case "recognise"
            If MarkOf(destination.Sheets(subject)) <> first Then Err.Raise 5, , CHANGED_MEANWHILE
        Case "compare"
            wasEdited = Fingerprint(destination.Sheets(subject), second) <> first
            isPointedAt = False
        Case "rename": RenameUndoably subject, first
        Case "rule out tables"
            If TableCount(destination.Sheets(subject)) > 0 Then Err.Raise 5, , CHANGED_MEANWHILE
        Case "duplicate": DuplicateSheet subject, first
        Case "refill"
            undoSteps.Add Array("refill", subject, second)
            Refill destination.Sheets(subject), destination.Sheets(first)
        Case "repoint"
            undoSteps.Add Array("repoint", first, subject)
            isPointedAt = Not Repoint(destination, subject, first)
        Case "retire": RetireSheet subject, first, second
        Case "discard": spareSheets.Add subject
        Case "mark": MarkUndoably subject, first
        Case "seal": MarkUndoably subject, first & Fingerprint(destination.Sheets(subject), second)
        Case "enter": EnterUndoably subject, first, second
        Case "offer": OfferList destination.Sheets(subject).Range(first), second
        Case "activate": ShowSheet destination, subject
        Case Else: Err.Raise 5, , "The add-in is older than its Python. Run xlclust install again."
    End Select
End Sub

Private Sub OpenFile(ByVal path As String)
    If destination.Path = "" Then destination.Saved = False ' or opening a file would close an untouched Book1
    Set opened = Workbooks.Open(path)
End Sub

Private Sub CloseFile()
    If opened Is Nothing Then Exit Sub
    On Error Resume Next ' a file of ours that stays open does no harm
    opened.Close False
    Set opened = Nothing
End Sub

Private Sub ImportSheet(ByVal role As String, ByVal newName As String, ByVal neighbour As String)
    RenameSheet opened, role, newName
    opened.Sheets(newName).Copy , destination.Sheets(neighbour)
End Sub

' Hidden sheets shift where a copy lands, so it is found by its name being new.
Private Sub DuplicateSheet(ByVal original As String, ByVal newName As String)
    Dim known As String
    known = NameList()
    destination.Sheets(original).Copy , destination.Sheets(original)
    RenameSheet destination, NameNotIn(known), newName
End Sub

Private Sub RetireSheet(ByVal sheetName As String, ByVal nameIfEdited As String, ByVal nameIfPointedAt As String)
    If wasEdited Then
        KeepSheet sheetName, nameIfEdited
    ElseIf isPointedAt Then
        KeepSheet sheetName, nameIfPointedAt
    Else
        spareSheets.Add sheetName
    End If
End Sub

Private Sub KeepSheet(ByVal sheetName As String, ByVal newName As String)
    RenameUndoably sheetName, newName
    keptSheets = keptSheets & "," & JsonText(newName)
End Sub

Private Sub RenameUndoably(ByVal sheetName As String, ByVal newName As String)
    RenameSheet destination, sheetName, newName
    undoSteps.Add Array("rename", newName, sheetName)
End Sub

Private Sub MarkUndoably(ByVal sheetName As String, ByVal mark As String)
    Dim oldMark As String
    oldMark = MarkOf(destination.Sheets(sheetName))
    WriteMark sheetName, mark
    If oldMark <> "" Then undoSteps.Add Array("mark", sheetName, oldMark) ' a sheet without one is new, and would go
End Sub

Private Sub EnterUndoably(ByVal sheetName As String, ByVal address As String, ByVal text As String)
    Dim state As Variant
    state = StateOf(destination.Sheets(sheetName).Range(address))
    EnterText destination.Sheets(sheetName).Range(address), text
    undoSteps.Add Array("enter", sheetName, Array(address, state))
End Sub

Private Sub RenameSheet(ByVal book As Workbook, ByVal sheetName As String, ByVal newName As String)
    book.Sheets(sheetName).Name = newName
End Sub

Private Sub WriteMark(ByVal sheetName As String, ByVal mark As String)
    destination.Sheets(sheetName).Names.Add MARK_NAME, "=""" & Replace(mark, """", """""") & """", False
End Sub

Private Sub DeleteSheet(ByVal sheetName As String)
    destination.Sheets(sheetName).Delete
End Sub

' Deleting cannot be undone, so it waits until every step has been taken.
Private Sub DeleteSpareSheets()
    Dim sheetName As Variant
    On Error Resume Next ' a spare sheet left over does no harm
    For Each sheetName In spareSheets
        DeleteSheet sheetName
    Next sheetName
End Sub

' The new sheets go last: if a step cannot be undone, its backup must stay.
Private Function FailureOfUndoing() As String
    Dim position As Long, entry As Variant
    On Error GoTo fault
    For position = undoSteps.Count To 1 Step -1
        entry = undoSteps.Item(position)
        UndoStep entry(0), entry(1), entry(2)
    Next position
    For position = destination.Sheets.Count To 1 Step -1
        If Not IsListed(destination.Sheets(position).Name, namesAtFirst) Then DeleteSheet destination.Sheets(position).Name
    Next position
    ShowSheet destination, activeAtFirst
    Exit Function
fault:
    FailureOfUndoing = "error " & Err.Number & ", " & Err.Description
End Function

Private Sub UndoStep(ByVal action As String, ByVal subject As String, ByVal other As Variant)
    Select Case action
        Case "rename": RenameSheet destination, subject, other
        Case "mark": WriteMark subject, other
        Case "repoint": Repoint destination, subject, other
        Case "enter": PutBack destination.Sheets(subject).Range(other(0)), other(1)
        Case "refill": RestoreSheet destination.Sheets(subject), destination.Sheets(other)
    End Select
End Sub

' No sheet's name can hold a slash.
Private Function NameList() As String
    Dim sheet As Object, listed As String
    For Each sheet In destination.Sheets
        listed = listed & "/" & sheet.Name
    Next sheet
    NameList = listed & "/"
End Function

Private Function IsListed(ByVal sheetName As String, ByVal listed As String) As Boolean
    IsListed = InStr(listed, "/" & sheetName & "/") > 0
End Function

Private Function NameNotIn(ByVal listed As String) As String
    Dim sheet As Object
    For Each sheet In destination.Sheets
        If Not IsListed(sheet.Name, listed) Then NameNotIn = sheet.Name
    Next sheet
End Function
