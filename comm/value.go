package comm

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
)

// SendValue sends v, encoded by [encoding/gob], and waits until the send is done.
func SendValue[T any](ctx context.Context, c Comm, to, tag int, v T) error {
	b, err := encode(v)
	if err != nil {
		return err
	}
	_, err = c.Send(to, tag, b).Wait(ctx)
	return err
}

// RecvValue waits for a value from [SendValue], and returns it with the rank that sent it.
func RecvValue[T any](ctx context.Context, c Comm, from, tag int) (v T, sender int, err error) {
	m, err := c.Recv(from, tag, nil).Wait(ctx)
	if err != nil {
		return v, from, err
	}
	v, err = decode[T](m)
	return v, m.From, err
}

// boxed lets a value be a nil pointer, which gob refuses at the top level.
type boxed[T any] struct{ Value T }

func encode[T any](v T) ([]byte, error) {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(&boxed[T]{v}); err != nil {
		return nil, fmt.Errorf("encoding a %T for another rank: %w", v, err)
	}
	return b.Bytes(), nil
}

func decode[T any](m Message) (T, error) {
	var box boxed[T]
	if err := gob.NewDecoder(bytes.NewReader(m.Data)).Decode(&box); err != nil {
		return box.Value, fmt.Errorf("decoding a %T from rank %d: %w", box.Value, m.From, err)
	}
	return box.Value, nil
}
