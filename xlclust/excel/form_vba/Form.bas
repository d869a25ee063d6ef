' Shows the controls that Python lists, and hands back what is in them. It knows nothing of any setting.
Option Explicit

' The columns of the list, as in form_layout.py.
Private Const KIND As Long = 1
Private Const CONTROL_NAME As Long = 2
Private Const WORDING As Long = 3
Private Const TIP As Long = 4
Private Const SHORTCUT As Long = 5
Private Const FROM_LEFT As Long = 6
Private Const FROM_TOP As Long = 7
Private Const WIDE As Long = 8
Private Const HIGH As Long = 9
Private Const FONT_POINTS As Long = 10

Private parts As Variant
Private made() As Object ' the control of each part that is one
Private pressed As String
Private runsByItself As Boolean

' `unattended` is for the self-test: Run is pressed as soon as the form shows.
Public Sub Fill(listed As Variant, ByVal unattended As Boolean)
    parts = listed
    runsByItself = unattended
    pressed = ""
    ReDim made(1 To UBound(parts, 1))
    AddControls
    PutInEntries
End Sub

' A row for each part: the button that was pressed, the text of a box, or whether an item is ticked.
Public Function Entries() As Variant
    Dim found() As Variant, row As Long, listRow As Long
    ReDim found(1 To UBound(parts, 1), 1 To 1)
    For row = 1 To UBound(parts, 1)
        Select Case parts(row, KIND)
            Case "form": found(row, 1) = pressed
            Case "choice", "text": found(row, 1) = made(row).Text
            Case "ticks": listRow = row
            Case "ticked", "unticked": found(row, 1) = CBool(made(listRow).Selected(row - listRow - 1))
        End Select
    Next row
    Entries = found
End Function

Private Sub AddControls()
    Dim row As Long, tabStops As Long, added As Object
    For row = 1 To UBound(parts, 1)
        Select Case parts(row, KIND)
            Case "form": SizeForm row
            Case "item", "ticked", "unticked": added.AddItem parts(row, WORDING)
            Case Else
                Set added = NewControl(row)
                Set made(row) = added
                Place added, row
                added.TabIndex = tabStops
                tabStops = tabStops + 1
        End Select
    Next row
End Sub

Private Sub PutInEntries()
    Dim row As Long, listRow As Long
    For row = 1 To UBound(parts, 1)
        Select Case parts(row, KIND)
            Case "choice", "text": made(row).Text = parts(row, WORDING)
            Case "ticks": listRow = row
            Case "ticked": made(listRow).Selected(row - listRow - 1) = True
        End Select
    Next row
End Sub

Private Sub SizeForm(ByVal row As Long)
    Me.Caption = parts(row, WORDING)
    Me.Width = parts(row, WIDE) + Me.Width - Me.InsideWidth
    Me.Height = parts(row, HIGH) + Me.Height - Me.InsideHeight
End Sub

Private Function NewControl(ByVal row As Long) As Object
    Dim added As Object
    Select Case parts(row, KIND)
        Case "button"
            Set added = Me.Controls(parts(row, CONTROL_NAME))
            If added.Name = "RunButton" Then added.Default = True
            If added.Name = "CancelButton" Then added.Cancel = True
        Case "label", "heading", "caption"
            Set added = Me.Controls.Add("Forms.Label.1")
        Case "ticks"
            Set added = Me.Controls.Add("Forms.ListBox.1")
            added.MultiSelect = 1 ' fmMultiSelectMulti: a click or the space bar ticks
            added.ListStyle = 1 ' fmListStyleOption: with boxes
        Case Else
            Set added = Me.Controls.Add("Forms.ComboBox.1")
            If parts(row, KIND) = "choice" Then
                added.Style = 2 ' fmStyleDropDownList: nothing else can be typed
            Else
                added.MatchEntry = 2 ' fmMatchEntryNone, or a typed 14 would become 14 days
            End If
    End Select
    Set NewControl = added
End Function

Private Sub Place(ByVal added As Object, ByVal row As Long)
    added.Font.Size = parts(row, FONT_POINTS)
    added.Font.Bold = parts(row, KIND) = "heading"
    added.Left = parts(row, FROM_LEFT)
    added.Top = parts(row, FROM_TOP)
    added.Width = parts(row, WIDE)
    added.Height = parts(row, HIGH)
    added.ControlTipText = parts(row, TIP)
    Select Case parts(row, KIND)
        Case "button", "label", "heading", "caption"
            added.Caption = parts(row, WORDING)
            If parts(row, SHORTCUT) <> "" Then added.Accelerator = parts(row, SHORTCUT)
    End Select
End Sub

Private Sub CloseWith(ByVal button As String)
    pressed = button
    Me.Hide
End Sub

Private Sub RunButton_Click()
    CloseWith "RunButton"
End Sub

Private Sub CancelButton_Click()
    CloseWith "CancelButton"
End Sub

Private Sub OtherButton_Click()
    CloseWith "OtherButton"
End Sub

Private Sub UserForm_Activate()
    If runsByItself Then RunButton_Click
End Sub

' The window's own close box would unload the form before it is read.
Private Sub UserForm_QueryClose(Cancel As Integer, CloseMode As Integer)
    If CloseMode <> 0 Then Exit Sub ' vbFormControlMenu
    Cancel = 1
    CancelButton_Click
End Sub
