"""The Excel add-in: the only package that imports xlwings."""

ADDIN = "xlclust.xlam"
FORM_ADDIN = "xlclust-form.xlam"  # as in vba/Asking.bas
MAC_SANDBOX = "Library/Containers/com.microsoft.Excel/Data"  # under the home folder
EXCEL_WAS_BUSY = 4  # the exit status of a click that gave up waiting, as in vba/Ribbon.bas
