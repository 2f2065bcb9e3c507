package pages

import (
	"cmp"
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// ReadFooter has arrow-go parse a footer. It first checks how many children
// each node of the schema claims, since arrow-go would make room for them all.
func ReadFooter(data []byte) (*metadata.FileMetaData, error) {
	const schemaID, childrenID = 2, 5
	ctx := context.Background()
	p, _ := newProtocol(data)
	errChecked := errors.New("the schema is checked")
	err := eachField(p, func(kind thrift.TType, id int16) error {
		if id != schemaID || kind != thrift.LIST {
			return p.Skip(ctx, kind)
		}
		_, nodes, err := p.ReadListBegin(ctx)
		for n := 0; n < nodes && err == nil; n++ {
			err = eachField(p, func(kind thrift.TType, id int16) error {
				if id != childrenID || kind != thrift.I32 {
					return p.Skip(ctx, kind)
				}
				children, err := p.ReadI32(ctx)
				if int(children) >= nodes {
					return errors.New("the schema claims more columns than it lists")
				}
				return err
			})
		}
		return cmp.Or(err, errChecked)
	})
	if err != nil && !errors.Is(err, errChecked) {
		return nil, err
	}
	return metadata.NewFileMetaData(data, nil)
}
