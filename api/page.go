package api

import (
	"net/http"

	"github.com/gamut-sim/gamut/api/web"
)

// pageRoutes are for browsers, and no part of the API's description.
func pageRoutes() (pages []route) {
	for path, handler := range web.Handlers(OpenAPI) {
		pages = append(pages, route{method: http.MethodGet, path: path, access: anyone, handle: func(_ *server, c *call) error {
			return handler(c.w, c.Request)
		}})
	}
	return pages
}
