package external

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// UMBridge says where a model is served by UM-Bridge 1.0.
type UMBridge struct {
	URL string
	// Model may be empty if the server has only one.
	Model string
	// Config, if set, is the JSON object that the model is passed with each call.
	Config json.RawMessage
}

const (
	// handshakeTime bounds the questions about a model, which compute nothing.
	handshakeTime = 30 * time.Second
	// restartTime is how long a server that has worked may refuse connections.
	restartTime = 10 * time.Second
)

// bridge is a [Program] that any number of callers may share. The parameters,
// in order, fill the model's input vectors, and its output vectors the outputs.
type bridge struct {
	UMBridge
	protocol        *Protocol
	base            *url.URL
	client          *http.Client
	inputs, outputs vectors
	support         struct{ Evaluate, Gradient, ApplyJacobian bool }
	retryFor        time.Duration
	queue           serverQueue
}

// Connect checks that the served model fits the spec, and returns a maker of
// programs that call it.
func (u UMBridge) Connect(ctx context.Context, p *Protocol) (func() Program, error) {
	base, err := url.Parse(u.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the address of a UM-Bridge server must be like http://localhost:4242")
	}
	for i, name := range p.parameters {
		if p.space.Labels(i) != nil {
			return nil, fmt.Errorf("UM-Bridge takes numbers only, and the choices of %q are labels", name)
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	b := &bridge{UMBridge: u, protocol: p, base: base, client: &http.Client{Transport: transport}}
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	if err := b.handshake(ctx); err != nil {
		b.Close()
		return nil, fmt.Errorf("UM-Bridge at %s: %w", base.Redacted(), err)
	}
	b.retryFor = restartTime
	return func() Program { return b }, nil
}

func (b *bridge) handshake(ctx context.Context) error {
	var info struct {
		ProtocolVersion float64
		Models          []string
		Support         json.RawMessage
		InputSizes      vectors
		OutputSizes     vectors
	}
	if err := b.exchange(ctx, "Info", nil, &info); err != nil {
		return err
	}
	if b.Model == "" && len(info.Models) == 1 {
		b.Model = info.Models[0]
	}
	switch {
	case int(info.ProtocolVersion) != 1:
		return fmt.Errorf("the server speaks version %v of the protocol, not 1.0", info.ProtocolVersion)
	case !slices.Contains(info.Models, b.Model):
		return fmt.Errorf("name one of the server's models, which are %q", info.Models)
	}
	err := b.exchange(ctx, "ModelInfo", object{"name": b.Model}, &info)
	for _, question := range []string{"InputSizes", "OutputSizes"} {
		if err == nil {
			err = b.exchange(ctx, question, b.fields(nil), &info)
		}
	}
	if err != nil {
		return err
	}
	b.inputs, b.outputs = info.InputSizes, info.OutputSizes
	switch p := b.protocol; {
	case json.Unmarshal(info.Support, &b.support) != nil || !b.support.Evaluate:
		return errors.New("the model does not support Evaluate")
	case !b.inputs.hold(len(p.parameters)):
		return fmt.Errorf("the model takes inputs of sizes %v, and the spec has %d parameters", b.inputs, len(p.parameters))
	case !b.outputs.hold(len(p.columns)):
		return fmt.Errorf("the model gives outputs of sizes %v, and the spec's outputs are %d numbers", b.outputs, len(p.columns))
	}
	return nil
}

// fields returns the body of a question to the model.
func (b *bridge) fields(more object) object {
	body := object{"name": b.Model, "config": object{}}
	if b.Config != nil {
		body["config"] = b.Config
	}
	maps.Copy(body, more)
	return body
}

func (b *bridge) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	return b.callWithin(ctx, runs, math.MaxInt64)
}

func (b *bridge) callWithin(ctx context.Context, runs []Run, limit time.Duration) ([]Answer, error) {
	answer, err := b.evaluate(ctx, runs[0], limit)
	return []Answer{answer}, err
}

// An asker puts one question to the model, and decodes the reply.
type asker func(path string, fields object, reply any) error

func (b *bridge) evaluate(ctx context.Context, run Run, limit time.Duration) (Answer, error) {
	input := b.inputs.split(run.Point)
	ask := func(path string, fields object, reply any) error {
		fields["input"] = input
		var failure error
		if err := b.queue.do(ctx, &limit, func(ctx context.Context) bool {
			failure = b.exchange(ctx, path, b.fields(fields), reply)
			return failure == nil
		}); err != nil {
			return err
		}
		return failure
	}
	var reply struct{ Output [][]any }
	if err := ask("Evaluate", object{}, &reply); err != nil {
		return Answer{}, err
	}
	answer, err := b.protocol.read(run.ID, object{"outputs": slices.Concat(reply.Output...)})
	if err != nil {
		return answer, &Failure{Reason: err.Error()}
	}
	if answer.Error == "" && len(run.By) > 0 {
		err = b.differentiate(&answer, ask, run.By)
	}
	return answer, err
}

func (b *bridge) Close() {
	b.queue.close()
	b.client.CloseIdleConnections()
}

// exchange sends body, or a GET if that is nil, and decodes the reply.
func (b *bridge) exchange(ctx context.Context, path string, body object, reply any) error {
	response, err := b.send(ctx, path, body)
	if unreachable(err) {
		return fmt.Errorf("the server cannot be reached: %w", err)
	} else if err != nil {
		return &Failure{Reason: "the server dropped the connection", Log: err.Error(), Crash: true}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	if err != nil {
		return &Failure{Reason: "the server dropped the connection", Log: err.Error(), Crash: true}
	}
	if reason := reasonIn(response, text); reason != "" {
		return &Failure{Reason: fmt.Sprintf("/%s gave %s: %s", path, response.Status, shorten(reason, 240)), Crash: response.StatusCode >= 500}
	}
	if newDecoder(nullify(text)).Decode(reply) != nil {
		return &Failure{Reason: fmt.Sprintf("/%s gave %.100q, which is no UM-Bridge reply", path, text)}
	}
	return nil
}

// reasonIn returns why a server refused a request, or "" if it did not.
func reasonIn(response *http.Response, text []byte) string {
	var refusal struct {
		Error struct{ Type, Message string }
	}
	_ = json.Unmarshal(text, &refusal) // a server that has crashed writes anything
	// The C++ server puts an exception's text in a header.
	reason := cmp.Or(refusal.Error.Message, refusal.Error.Type, response.Header.Get("Exception_what"))
	if reason != "" || response.StatusCode == http.StatusOK {
		return reason
	}
	// The Python server sends no more of an exception than that there was one.
	return strings.TrimSpace(string(lastLine(text)) + " (the server's own log has the cause)")
}

// send waits a while for a server that is restarting. A refused connection has
// not reached the model, so trying again is no further call.
func (b *bridge) send(ctx context.Context, path string, body object) (*http.Response, error) {
	method, encoded := http.MethodGet, []byte(nil)
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		request, err := http.NewRequestWithContext(ctx, method, b.base.JoinPath(path).String(), bytes.NewReader(encoded))
		if err != nil {
			return nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := b.client.Do(request)
		if !unreachable(err) || time.Since(began) >= b.retryFor || ctx.Err() != nil {
			return response, err
		}
	}
}

func unreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}
