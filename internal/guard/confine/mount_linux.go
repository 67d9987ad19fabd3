package confine

import "golang.org/x/sys/unix"

func (c *child) mount(m mount) {
	// Codex's sandbox has put an empty, unlinked file over one that it hides.
	if info := (unix.Stat_t{}); unix.Stat(m.Target, &info) == nil && info.Nlink == 0 && info.Size == 0 {
		return
	}
	does, target := "mount over "+m.Target, c.text(m.Target)
	if m.Source == "" {
		c.add(does, unix.SYS_MOUNT, c.text("tmpfs"), target, c.text("tmpfs"), unix.MS_RDONLY, c.text("mode=0700")).over = target
		return
	}
	c.add(does, unix.SYS_MOUNT, c.text(m.Source), target, 0, unix.MS_BIND|unix.MS_REC).over = target
	// A writable decoy would lose a write silently. The flags that the source's mount has
	// are locked, and statfs numbers these as mount does.
	var has unix.Statfs_t
	_ = unix.Statfs(m.Source, &has) // then the mount fails
	locked := uintptr(has.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	c.add(does, unix.SYS_MOUNT, 0, target, 0, unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|locked).over = target
}
