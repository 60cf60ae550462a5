package service

import "context"

// Server is a running gamut serve.
type Server struct {
	URL string
	PID int
	// Stop returns once the process has ended.
	Stop func()
}

// Serve starts binary on a free port of loopback, with the given database.
func Serve(ctx context.Context, binary, database string) (Server, error) {
	p, err := start(ctx, binary, database, "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0")
	if err != nil {
		return Server{}, err
	}
	return Server{URL: p.url, PID: p.Pid, Stop: p.stop}, nil
}
