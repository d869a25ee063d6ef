' One click is one job. This remembers where it was made, and puts Excel back as it was afterwards.
Option Explicit
Option Private Module

#If Mac Then
    Private Const LONGEST_PIECE As Long = 30000
#Else
    Private Const LONGEST_PIECE As Long = 1000000000
#End If

Private jobNumber As Long
Private answer As String
Private book As Workbook
Private clickedAt As String
Private frozen As Boolean
Private wasUpdating As Boolean, wasAlerting As Boolean, hadEvents As Boolean, oldCalculation As Long

Public Function BeginJob() As Long
    Dim selected As String, listAddress As String, active As String, area As Object
    Thaw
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
    jobNumber = jobNumber + 1
    BeginJob = jobNumber
End Function

Public Function JobIsOpen() As Boolean
    JobIsOpen = Not book Is Nothing
End Function

Public Sub EndJob(ByVal message As String)
    Thaw
    Set book = Nothing
    Application.StatusBar = False
    If message <> "" Then ShowMessage message
End Sub

Public Sub ShowMessage(ByVal message As String)
    MsgBox message, vbInformation, "xlclust"
End Sub

Private Sub Freeze()
    wasUpdating = Application.ScreenUpdating
    wasAlerting = Application.DisplayAlerts
    hadEvents = Application.EnableEvents
    oldCalculation = Application.Calculation
    frozen = True
    Application.ScreenUpdating = False
    Application.DisplayAlerts = False
    Application.EnableEvents = False
    Application.Calculation = xlCalculationManual
End Sub

Private Sub Thaw()
    If Not frozen Then Exit Sub
    frozen = False
    On Error Resume Next ' one setting that fails must not strand the others
    Application.Calculation = oldCalculation
    Application.EnableEvents = hadEvents
    Application.DisplayAlerts = wasAlerting
    Application.ScreenUpdating = wasUpdating
End Sub

' Python's one way in. It answers "+" and JSON or "-" and a reason: an unhandled error would open VBA's debugger.
' No limit is known for an answer on macOS, so each piece begins with the length of the whole, and Python asks for the rest.
Public Function XlclustDo(ByVal job As Variant, ByVal operation As String, ByVal first As String, ByVal second As String) As String
    Dim delivered As Long
    If operation = "rest" Then delivered = Val(first) Else answer = Outcome(job, operation, first, second)
    XlclustDo = Len(answer) & ":" & Mid$(answer, delivered + 1, LONGEST_PIECE)
End Function

Private Function Outcome(ByVal job As Variant, ByVal operation As String, ByVal first As String, ByVal second As String) As String
    Dim result As String
    On Error GoTo failed
    If book Is Nothing Or job <> jobNumber Then Err.Raise 5, , "The click is over."
    If frozen Then ' on macOS each call is a macro of its own, after which Excel resets these two
        Application.DisplayAlerts = False
        Application.ScreenUpdating = False
    End If
    Select Case operation
        Case "origin": result = JsonText(book.Name & "/" & clickedAt)
        Case "status": Application.StatusBar = "xlclust: " & first & "..."
        Case "freeze": Freeze
        Case "finish": EndJob first
        Case Else: result = SheetOperation(book, operation, first, second)
    End Select
    Outcome = "+" & IIf(result = "", "null", result)
    Exit Function
failed:
    Outcome = "-" & JsonText(Err.Description)
End Function
