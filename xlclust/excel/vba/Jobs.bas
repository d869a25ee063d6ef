' One click is one job. This remembers where it was made, and answers Python's requests.
Option Explicit
Option Private Module

' No limit is documented for a macro's answer, on either system. This much would fit in a cell.
Private Const LONGEST_PIECE As Long = 30000

Private jobNumber As Long
Private book As Workbook
Private clickedAt As String
Private oldStatus As Variant
Private lastRequest As Long
Private answer As String

Public Function BeginJob() As Long
    Dim selected As String, listAddress As String, active As String, area As Object
    If Not JobIsOpen() Then oldStatus = Application.StatusBar
    Set book = ActiveWorkbook
    If TypeName(Selection) = "Range" Then
        For Each area In Selection.Areas ' the address of the whole is cut off at 255 characters
            selected = selected & IIf(selected = "", "", ",") & area.Address
        Next area
        active = ActiveCell.Address
        If Not ActiveCell.ListObject Is Nothing Then listAddress = ActiveCell.ListObject.Range.Address
    End If
    clickedAt = ActiveSheet.Name & "/" & selected & "/" & active & "/" & listAddress
    Application.StatusBar = "xlclust: Starting..."
    lastRequest = 0
    jobNumber = jobNumber + 1
    BeginJob = jobNumber
End Function

Public Function JobIsOpen() As Boolean
    JobIsOpen = Not book Is Nothing
End Function

Public Sub EndJob(ByVal message As String)
    If JobIsOpen() Then RestoreStatusBar
    Set book = Nothing
    If message <> "" Then ShowMessage message
End Sub

Public Sub RestoreStatusBar()
    ' While the bar is Excel's own it reads False, which some versions hand over as text.
    If UCase$(CStr(oldStatus)) = UCase$(CStr(False)) Or CStr(oldStatus) = "" Then
        Application.StatusBar = False
    Else
        Application.StatusBar = oldStatus
    End If
End Sub

Public Sub ShowMessage(ByVal message As String)
    MsgBox message, vbInformation, "xlclust"
End Sub

' Esc would offer to end the macro half way. Excel turns the key on again whenever it is idle.
Public Sub IgnoreEsc()
    Application.EnableCancelKey = xlDisabled
End Sub

' Python's one way in. A request is carried out once, however often it is made: Python cannot tell a call that Excel
' refused from one whose answer was lost, and repeats both. It also repeats a request to get the answer's next piece.
Public Function XlclustDo(ByVal job As Variant, ByVal request As Variant, ByVal received As Variant, ByVal operation As String, ByVal first As String, ByVal second As String) As String
    IgnoreEsc
    If job <> jobNumber Or request < lastRequest Then
        XlclustDo = Piece(Failed("The click is over."), received)
        Exit Function
    End If
    If request > lastRequest Then
        lastRequest = request
        answer = Failed("It was interrupted.") ' stands if the next line never returns
        answer = Outcome(operation, first, second)
    End If
    XlclustDo = Piece(answer, received)
End Function

' Each piece begins with the length of the whole.
Private Function Piece(whole As String, ByVal received As Long) As String
    Piece = Len(whole) & ":" & Mid$(whole, received + 1, LONGEST_PIECE)
End Function

' "+" and JSON, or "-" and a reason: an unhandled error would open VBA's debugger.
Private Function Outcome(ByVal operation As String, ByVal first As String, ByVal second As String) As String
    Dim result As String
    On Error GoTo fault
    If Not JobIsOpen() Then Err.Raise 5, , "The click is over."
    Select Case operation
        Case "origin": result = JsonText(book.Name & "/" & clickedAt)
        Case "status": Application.StatusBar = "xlclust: " & first & "..."
        Case "deliver": result = Deliver(book, first)
        Case "ask": result = AskInForm(first, second <> "")
        Case "finish": EndJob first
        Case Else: result = SheetOperation(book, operation, first, second)
    End Select
    Outcome = "+" & IIf(result = "", "null", result)
    Exit Function
fault:
    Outcome = Failed(Err.Description)
End Function

Private Function Failed(ByVal reason As String) As String
    Failed = "-" & JsonText(reason)
End Function
