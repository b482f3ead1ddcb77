//go:build unix

package large

import (
	"os"

	"golang.org/x/sys/unix"
)

const canMap = true

// mapNew maps a file that has no name, so that nothing is left however the program ends.
func mapNew(dir string, bytes int64) (*os.File, []byte, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	file, err := os.CreateTemp(dir, "table-")
	if err != nil {
		return nil, nil, err
	}
	err = os.Remove(file.Name())
	if err == nil {
		// Writing to a mapping on a full disk would be a crash, and no error.
		err = reserve(file, bytes)
	}
	var data []byte
	if err == nil {
		data, err = unix.Mmap(int(file.Fd()), 0, int(bytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	useLargePages(data)
	return file, data, nil
}

// fill takes a file's space by writing it.
func fill(file *os.File, bytes int64) (err error) {
	zeros := make([]byte, 1<<20)
	for ; bytes > 0 && err == nil; bytes -= int64(len(zeros)) {
		_, err = file.Write(zeros[:min(bytes, int64(len(zeros)))])
	}
	return err
}

// Map gives the contents of a file for as long as the program runs. Changes to them are its own.
func Map(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|noReserve)
}
