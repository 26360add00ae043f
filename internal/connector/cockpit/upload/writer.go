package upload

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

type writer struct {
	files  *fileIndex
	layout *system.Layout
	limit  int64
}

func (w *writer) TestMethod() string { return "the rules of template " + w.files.templateName }

func (w *writer) Test(ctx context.Context, objects []system.Object) (system.Answer, error) {
	return (&unit{writer: w}).Send(ctx, objects)
}

func (w *writer) Begin(context.Context) (system.Unit, error) { return &unit{writer: w}, nil }

// unit is one file. Nothing is written before Commit.
type unit struct {
	*writer
	objects []system.Object
	content []byte
}

// Send refuses a file that is too large. The batch is then halved, as after any refusal.
func (u *unit) Send(ctx context.Context, objects []system.Object) (system.Answer, error) {
	for _, object := range objects {
		if messages := u.check(object); len(messages) > 0 {
			return system.Answer{Refusals: messages}, nil
		}
	}
	all := slices.Concat(u.objects, objects)
	// Looking here also reads new files, which leaves little to do within the commit's deadline.
	if holder, err := u.files.holder(ctx, u.owners(all)); err != nil || holder != "" {
		return refusalFor(holder), err
	}
	file, err := u.files.template.Fill(u.layout.Tables(all))
	if err != nil {
		return system.Answer{}, fault.Permanentf("system %s: %w", u.files.system, err)
	}
	if file.Size > u.limit {
		return system.Answer{Refusals: []spec.Message{{
			Code: codeTooLarge, Text: fmt.Sprintf("the upload file would have %d bytes, but the upload limit is %d", file.Size, u.limit),
		}}}, nil
	}
	u.objects, u.content = all, file.Content
	return system.Answer{}, nil
}

func (u *unit) Commit(ctx context.Context) (system.Answer, error) {
	defer u.Rollback(ctx)
	if len(u.objects) == 0 {
		return system.Answer{}, nil
	}
	holder, err := u.files.add(ctx, u.content, u.owners(u.objects))
	return refusalFor(holder), err
}

func (u *unit) Rollback(context.Context) { u.objects, u.content = nil, nil }

func (w *writer) owners(objects []system.Object) []system.Key {
	keys := make([]system.Key, len(objects))
	for i, object := range objects {
		keys[i] = system.KeyOf(w.layout.TargetKey(object.Root(), nil))
	}
	return keys
}

func refusalFor(holder string) system.Answer {
	if holder == "" {
		return system.Answer{}
	}
	return system.Answer{Refusals: []spec.Message{{Code: codeInFile, Text: "file " + holder + " has rows with this key already"}}}
}
