// Runs the Go library that the argument names on each line of input. ../adapter.py describes the lines.
package main

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	cyberphone "github.com/cyberphone/json-canonicalization/go/src/webpki.org/jsoncanonicalizer"
	"github.com/gowebpki/jcs"
	jsoniter "github.com/json-iterator/go"
	"github.com/veraison/go-cose"
)

var libraries = map[string]func([]byte) ([]byte, error){
	"encoding/json": func(text []byte) ([]byte, error) {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		var written bytes.Buffer
		encoder := json.NewEncoder(&written)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(value)
		return bytes.TrimSpace(written.Bytes()), err
	},
	"json-iterator": func(text []byte) ([]byte, error) {
		var value any
		config := jsoniter.Config{UseNumber: true, SortMapKeys: true}.Froze()
		if err := config.Unmarshal(text, &value); err != nil {
			return nil, err
		}
		return config.Marshal(value)
	},
	"cyberphone": cyberphone.Transform,
	"gowebpki":   jcs.Transform,
	"go-cose":    verifyEnvelope,
}

func verifyEnvelope(input []byte) ([]byte, error) {
	var message cose.Sign1Message
	if err := message.UnmarshalCBOR(input[32:]); err != nil {
		return nil, err
	}
	protected := message.Headers.Protected
	key, _ := protected[cose.HeaderLabelKeyID].([]byte)
	if len(protected) != 3 || len(message.Headers.Unprotected) != 0 || len(key) != 32 ||
		protected[cose.HeaderLabelContentType] != "application/agent-action-capsule-id" ||
		!bytes.Equal(message.Payload, input[:32]) {
		return nil, errors.New("not a Producer Envelope for this id")
	}
	verifier, err := cose.NewVerifier(cose.AlgorithmEdDSA, ed25519.PublicKey(key))
	if err != nil {
		return nil, err
	}
	return key, message.Verify(nil, verifier)
}

func main() {
	library, lines := libraries[os.Args[1]], bufio.NewReader(os.Stdin)
	for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
		input, _ := hex.DecodeString(strings.TrimSpace(line))
		if output, err := library(input); err == nil {
			fmt.Printf("%x\n", output)
		} else {
			fmt.Println("refused")
		}
	}
}
