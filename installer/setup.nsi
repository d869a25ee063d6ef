; The per-user setup program. __main__.py defines the upper-case names that are not defined here.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
XPStyle on
SetCompressor /SOLID ${COMPRESSOR}
AllowSkipFiles off

!include LogicLib.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\xlclust"
!define UNINSTALLER "uninstall-xlclust.exe"
!define ADDIN "$APPDATA\Microsoft\Excel\XLSTART\xlclust.xlam"
!define FORM_ADDIN "$APPDATA\Microsoft\Excel\XLSTART\xlclust-form.xlam"
!define MENU "$SMPROGRAMS\xlclust"
!define PYTHON '"$INSTDIR\runtime\python.exe" -E'

; Exit statuses. NSIS itself uses 1 and 2.
!define IN_USE 3
!define FOLDER_TAKEN 4
!define STEP_FAILED 5

Name "xlclust ${VERSION}"
BrandingText "xlclust ${VERSION}"
OutFile "${PROGRAM}"
InstallDir "$LOCALAPPDATA\Programs\xlclust"
InstallDirRegKey HKCU "${KEY}" "InstallLocation"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "xlclust"
VIAddVersionKey "FileDescription" "xlclust setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The xlclust contributors"

LicenseText "This adds the xlclust tab to Excel, for you alone. It needs no administrator and no network." "Install"
LicenseData "${LICENCE}"
Page license
PageEx instfiles
    CompletedText "Done. Start Excel and look for the xlclust tab."
PageExEnd
UninstPage uninstConfirm
UninstPage instfiles

Var Installed ; the folder of the installation that is to be replaced or removed

!macro Fail status message
    MessageBox MB_OK|MB_ICONSTOP "${message}" /SD IDOK
    SetErrorLevel ${status}
    Quit
!macroend

; Sets $0 unless the file is absent or can be written.
!macro NoteIfLocked file
    ${If} ${FileExists} "${file}"
        ClearErrors
        FileOpen $1 "${file}" a
        ${If} ${Errors}
            StrCpy $0 1
        ${EndIf}
        FileClose $1
    ${EndIf}
!macroend

!macro WaitUntilUnused
    ${Do}
        FindWindow $0 "XLMAIN"
        !insertmacro NoteIfLocked "$Installed\runtime\python.exe"
        !insertmacro NoteIfLocked "$Installed\runtime\pythonw.exe"
        ${If} $0 = 0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Excel is open, or xlclust is still running.$\n$\nSave your work, close every Excel window, then click Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel ${IN_USE}
            Quit
        ${EndIf}
    ${Loop}
!macroend

; Only what the manifest lists, and what Python has cached beside it. A folder that holds anything else stays.
!macro RemoveInstalledFiles
    SetOutPath "$TEMP"
    SetDetailsPrint none
    ${If} ${FileExists} "$Installed\${MANIFEST}"
        FileOpen $0 "$Installed\${MANIFEST}" r
        ${Do}
            FileRead $0 $1
            StrCpy $1 $1 -2
            ${If} $1 == ""
                ${Break}
            ${EndIf}
            StrCpy $2 $1 "" -1
            ${If} $2 == "\"
                RMDir /r "$Installed\$1__pycache__"
                RMDir "$Installed\$1"
            ${Else}
                Delete "$Installed\$1"
            ${EndIf}
        ${Loop}
        FileClose $0
        Delete "$Installed\${MANIFEST}"
        Delete "$Installed\${UNINSTALLER}"
        RMDir "$Installed"
    ${EndIf}
    SetDetailsPrint both
!macroend

!macro MakeTemplatesReadOnly
    FileOpen $0 "$INSTDIR\${MANIFEST}" r
    ${Do}
        FileRead $0 $1
        StrCpy $1 $1 -2
        StrCpy $2 $1 "" -5
        ${If} $2 == ".xlsx"
            SetFileAttributes "$INSTDIR\$1" READONLY
        ${EndIf}
    ${LoopUntil} $1 == ""
    FileClose $0
!macroend

!macro Step title arguments
    DetailPrint "${title}..."
    nsExec::ExecToStack '${PYTHON} ${arguments}'
    Pop $0
    Pop $1
    ${If} $0 != 0
        !insertmacro Fail ${STEP_FAILED} "Set-up stopped at this step: ${title}.$\n$\n$1$\nIf a policy forbids programs in $INSTDIR, ask your IT department to allow them."
    ${EndIf}
!macroend

Section
    ReadRegStr $Installed HKCU "${KEY}" "InstallLocation"
    ${If} $Installed == ""
    ${OrIf} ${FileExists} "$INSTDIR\${MANIFEST}"
        StrCpy $Installed $INSTDIR
    ${EndIf}
    ${If} ${FileExists} "$INSTDIR\runtime\python.exe"
    ${AndIfNot} ${FileExists} "$INSTDIR\${MANIFEST}"
        !insertmacro Fail ${FOLDER_TAKEN} "$INSTDIR holds another program. Nothing was changed."
    ${EndIf}
    !insertmacro WaitUntilUnused
    !insertmacro RemoveInstalledFiles

    ; These come first, so that a set-up that is cut short can still be removed or repeated.
    SetOutPath "$INSTDIR"
    File "${PAYLOAD}/${MANIFEST}"
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    WriteRegStr HKCU "${KEY}" "DisplayName" "xlclust"
    WriteRegStr HKCU "${KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${KEY}" "Publisher" "The xlclust contributors"
    WriteRegStr HKCU "${KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${KEY}" "UninstallString" '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${KEY}" "QuietUninstallString" '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${KEY}" "EstimatedSize" ${KILOBYTES}
    WriteRegDWORD HKCU "${KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${KEY}" "NoRepair" 1

    DetailPrint "Copying files..."
    SetDetailsPrint none
    File /r /x "${MANIFEST}" "${PAYLOAD}/*"
    ; So that nobody saves work into a file that the next upgrade replaces.
    !insertmacro MakeTemplatesReadOnly
    SetDetailsPrint both

    !insertmacro Step "Preparing the calculations for this computer" "-m xlclust.analysis.warm_up"
    !insertmacro Step "Adding the tab to Excel" "-m xlclust install"

    CreateDirectory "${MENU}"
    SetOutPath "$DOCUMENTS" ; where the shortcuts start
    CreateShortcut "${MENU}\xlclust templates.lnk" "$INSTDIR\templates"
    CreateShortcut "${MENU}\xlclust doctor.lnk" "$SYSDIR\cmd.exe" '/k ""$INSTDIR\xlclust.cmd" doctor --excel"'
    CreateShortcut "${MENU}\xlclust command prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"'
SectionEnd

Section Uninstall
    StrCpy $Installed $INSTDIR
    !insertmacro WaitUntilUnused
    nsExec::Exec '${PYTHON} -c "from xlclust.excel.install import uninstall_own; uninstall_own()"'
    Pop $0
    ${If} $0 != 0 ; this Python is broken, and must not leave a dead tab behind
        Delete "${ADDIN}"
        Delete "${FORM_ADDIN}"
    ${EndIf}
    !insertmacro RemoveInstalledFiles
    Delete "${MENU}\xlclust templates.lnk"
    Delete "${MENU}\xlclust doctor.lnk"
    Delete "${MENU}\xlclust command prompt.lnk"
    RMDir "${MENU}"
    DeleteRegKey HKCU "${KEY}"
SectionEnd
