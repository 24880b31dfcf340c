//go:build !linux

package main

import "errors"

func processLimit() (uint64, error) { return 0, errors.ErrUnsupported }
