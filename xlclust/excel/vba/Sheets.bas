' What Python may ask about a workbook. It is here so that Windows and macOS run the same code. Nothing here changes
' the workbook's contents: only a delivery does.
Option Explicit
Option Private Module

Public Const MARK_NAME As String = "xlclust_mark"
Private Const LONGEST_TITLE As Long = 100

Public Function SheetOperation(ByVal book As Workbook, ByVal operation As String, ByVal first As String, ByVal second As String) As String
    Select Case operation
        Case "inventory": SheetOperation = Inventory(book)
        Case "describe": SheetOperation = Described(book)
        Case "look for links": SheetOperation = JsonFlag(HasLinks(book))
        Case "used range": SheetOperation = JsonText(book.Sheets(first).UsedRange.Address)
        Case "region": SheetOperation = JsonText(book.Sheets(first).Range(second).CurrentRegion.Address)
        Case "read": SheetOperation = JsonRows(CellValues(book.Sheets(first).Range(second)))
        Case "show file": Workbooks.Add first ' an unsaved copy, so that nobody saves work into a temporary folder
        Case Else: Err.Raise 5, , "The add-in is older than its Python. Run xlclust install again."
    End Select
End Function

Public Sub ShowSheet(ByVal book As Workbook, ByVal sheetName As String)
    book.Activate
    book.Sheets(sheetName).Activate
End Sub

Public Function HasLinks(ByVal book As Workbook) As Boolean
    HasLinks = IsArray(book.LinkSources(xlExcelLinks))
End Function

Private Function Inventory(ByVal book As Workbook) As String
    Dim sheet As Object, entries As String
    For Each sheet In book.Sheets
        entries = entries & "," & JsonText(sheet.Name) & ":" & SheetEntry(sheet)
    Next sheet
    Inventory = "{" & Mid$(entries, 2) & "}"
End Function

Private Function SheetEntry(ByVal sheet As Object) As String
    Dim hasCells As Boolean, hasTables As Boolean, title As String
    hasCells = TypeName(sheet) = "Worksheet"
    If hasCells Then
        hasTables = TableCount(sheet) > 0
        title = TitleOf(sheet)
    End If
    SheetEntry = "{""mark"":" & JsonText(MarkOf(sheet)) & ",""title"":" & JsonText(title) _
        & ",""has cells"":" & JsonFlag(hasCells) & ",""has tables"":" & JsonFlag(hasTables) & "}"
End Function

Private Function TitleOf(ByVal sheet As Object) As String
    Dim corner As Variant
    corner = sheet.Range("A1").Value2
    If VarType(corner) = vbString Then TitleOf = Left$(corner, LONGEST_TITLE)
End Function

Public Function TableCount(ByVal sheet As Object) As Long
    TableCount = sheet.ListObjects.Count
End Function

Private Function Described(ByVal book As Workbook) As String
    Described = "{""format"":" & book.FileFormat & ",""on disk"":" & JsonFlag(book.Path <> "") _
        & ",""protected"":" & JsonFlag(book.ProtectStructure) & ",""shared"":" & JsonFlag(book.MultiUserEditing) _
        & ",""old grid"":" & JsonFlag(book.Excel8CompatibilityMode) & "}"
End Function

' The mark is kept as a formula: ="text", with its quotation marks doubled.
Public Function MarkOf(ByVal sheet As Object) As String
    Dim formula As String
    On Error GoTo unmarked ' as most sheets are
    formula = sheet.Names(MARK_NAME).RefersTo
    MarkOf = Replace(Mid$(formula, 3, Len(formula) - 3), """""", """")
unmarked:
End Function

Public Function Lesser(ByVal first As Long, ByVal second As Long) As Long
    If first < second Then Lesser = first Else Lesser = second
End Function
