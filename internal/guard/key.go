package guard

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/caddyrobots/caddy-robots/enforce/challenge"
)

const (
	keyPath    = "robots/challenge-key.json"
	keyLock    = "robots_challenge_key"
	keyVersion = 1

	keyTimeout    = 30 * time.Second
	keyRetryEvery = time.Minute
)

var errDamagedKey = errors.New(keyPath + " is damaged")

// keyRecord is the stored form of the key that signs passes.
type keyRecord struct {
	Version int    `json:"version"`
	Secret  []byte `json:"secret"`
}

// A signingKey is the key in storage, or until storage works, one in memory.
type signingKey struct {
	atomic.Pointer[challenge.Key]
	isStored atomic.Bool
}

// signingKey reads the stored key at its first call. It writes nothing, as the
// configuration may only be validated.
func (s *Shared) signingKey() *signingKey {
	if s.key != nil {
		return s.key
	}
	s.key = new(signingKey)
	if s.previous.key != nil {
		s.key.Store(s.previous.key.Load())
	} else {
		key := new(challenge.Key)
		rand.Read(key[:])
		s.key.Store(key)
	}
	s.await(func() { _ = s.key.load(s.ctx, s.storage) }) // keepStored tells of a failure.
	return s.key
}

func (k *signingKey) load(ctx context.Context, storage Storage) error {
	data, err := storage.Load(ctx, keyPath)
	if err != nil {
		return err
	}
	var record keyRecord
	err = json.Unmarshal(data, &record)
	switch {
	case record.Version > keyVersion:
		return fmt.Errorf("%s has format version %d; expected %d", keyPath, record.Version, keyVersion)
	case err != nil || record.Version != keyVersion || len(record.Secret) != challenge.KeySize:
		return errDamagedKey
	}
	k.Store((*challenge.Key)(record.Secret))
	k.isStored.Store(true)
	return nil
}

// keepStored tries until the key is the one in storage, or ctx ends.
func (k *signingKey) keepStored(ctx context.Context, storage Storage, logger *zap.Logger) {
	for tries := 0; !k.isStored.Load(); tries++ {
		err := k.loadOrStore(ctx, storage, logger)
		if err == nil || ctx.Err() != nil {
			return
		}
		if tries == 0 {
			logger.Error("cannot keep the challenge's key in storage; using one in memory, so passes hold only on this server and until it stops", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(keyRetryEvery):
		}
	}
}

// loadOrStore stores the key that is in use, unless another server has been quicker.
func (k *signingKey) loadOrStore(ctx context.Context, storage Storage, logger *zap.Logger) error {
	limited, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	if err := storage.Lock(limited, keyLock); err != nil {
		return err
	}
	defer func() { _ = storage.Unlock(context.WithoutCancel(ctx), keyLock) }() // A lock that is left expires.

	err := k.load(limited, storage)
	if errors.Is(err, errDamagedKey) {
		logger.Warn("replacing the challenge's key", zap.Error(err))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := json.Marshal(keyRecord{keyVersion, k.Load()[:]})
	if err != nil {
		return err
	}
	return storage.Store(limited, keyPath, data)
}
