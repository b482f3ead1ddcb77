package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/candlebench/candlebench/framework"
)

// medium is a flat set of named files, each of which appears whole.
type medium interface {
	write(ctx context.Context, name string, data []byte) error
	read(ctx context.Context, name string) ([]byte, error)
	// list says when each file whose name has the prefix was written.
	list(ctx context.Context, prefix string) (map[string]time.Time, error)
	remove(ctx context.Context, name string) error
}

// store names a file bt-SESSION-LIST-SHA256. List 0 holds the tables, which last as long as their session.
// No file that is named otherwise is read or removed.
type store struct {
	medium medium
	url    string
}

// fileName also matches a draft.
var fileName = regexp.MustCompile(`^(bt-[A-Z2-7]{26}-)\d+-([0-9a-f]{64})(\.\w+)?$`)

// abandonedAfter is how long a session may write nothing before its files are taken for litter.
const abandonedAfter = 7 * 24 * time.Hour

func openStore(ctx context.Context, url string) (s store, err error) {
	s.url = url
	switch {
	case url == "":
		err = framework.Inputf("a cluster needs --store: a folder that all its machines share, " +
			"or a bucket as https://HOST/BUCKET")
	case strings.Contains(url, "://"):
		s.medium, err = openBucket(ctx, url)
	default:
		s.medium, err = openFolder(url)
	}
	return s, err
}

func nameOf(prefix string, data []byte) string {
	return fmt.Sprintf("%s%x", prefix, sha256.Sum256(data))
}

func (s store) put(ctx context.Context, name string, data []byte) error {
	err := s.medium.write(ctx, name, data)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return framework.Inputf("the disk of the store %s is full; free some of it, or give another --store", s.url)
	}
	if err != nil {
		return fmt.Errorf("cannot write to the store %s: %w", s.url, err)
	}
	return nil
}

func (s store) get(ctx context.Context, name string) ([]byte, error) {
	if !fileName.MatchString(name) {
		return nil, fmt.Errorf("%.100q is not the name of a file in a store", name)
	}
	data, err := s.medium.read(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read from the store %s: %w; the client and every worker need the same --store",
			s.url, err)
	}
	if nameOf(prefixOf(name), data) != name {
		return nil, fmt.Errorf("%s in the store %s is damaged: it does not match its checksum", name, s.url)
	}
	return data, nil
}

func prefixOf(name string) string { return name[:strings.LastIndex(name, "-")+1] }

// sessionOf takes a name that get has accepted.
func sessionOf(name string) string { return fileName.FindStringSubmatch(name)[1] }

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func (s store) decode(ctx context.Context, name string, into any) error {
	data, err := s.get(ctx, name)
	if err != nil {
		return err
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(into); err != nil {
		return fmt.Errorf("cannot understand %s: %w; install the same bt on every machine", name, err)
	}
	return nil
}

// discard removes the files whose names have the prefix, and those of abandoned sessions.
func (s store) discard(ctx context.Context, prefix string) error {
	files, err := s.medium.list(ctx, "bt-")
	sessions := map[string]string{}
	alive := map[string]bool{}
	for name, written := range files {
		if parts := fileName.FindStringSubmatch(name); parts != nil {
			sessions[name] = parts[1]
			alive[parts[1]] = alive[parts[1]] || time.Since(written) < abandonedAfter
		}
	}
	for name, session := range sessions {
		if strings.HasPrefix(name, prefix) || !alive[session] {
			err = cmp.Or(err, s.medium.remove(ctx, name))
		}
	}
	return err
}
