package fsys

import _ "unsafe" // for the link name

// Wine 8 has no way to delete a file that is still open, and refuses with a code that
// os.RemoveAll does not expect. This has Go delete as it does on FAT32 and older Windows.
//
//go:linkname deleteTheOldWay internal/syscall/windows.TestDeleteatFallback
var deleteTheOldWay bool

func init() { deleteTheOldWay = true }
