package main

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A packer writes the file or directory at a path in another form.
type packer func(w io.Writer, path string) error

func (p packer) pack(from, to string) error {
	f, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(p(f, from), f.Close())
}

func gzipped(inner packer) packer {
	return func(w io.Writer, path string) error {
		z := gzip.NewWriter(w)
		return errors.Join(inner(z, path), z.Close())
	}
}

func packZstd(w io.Writer, path string) error {
	// This is the window of the zstd command at its default level.
	z, err := zstd.NewWriter(w, zstd.WithWindowSize(2<<20), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	return errors.Join(copyFile(z, path), z.Close())
}

func packZip(w io.Writer, dir string) error {
	z := zip.NewWriter(w)
	return errors.Join(z.AddFS(os.DirFS(dir)), z.Close())
}

func packTar(w io.Writer, dir string) error {
	t := tar.NewWriter(w)
	return errors.Join(t.AddFS(os.DirFS(dir)), t.Close())
}
