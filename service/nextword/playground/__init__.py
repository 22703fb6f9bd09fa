"""The web page at `/`. It is static files, and uses only the public API."""

from pathlib import PurePosixPath

from flask import Blueprint, Response, request, send_from_directory

playground = Blueprint(
    "playground",
    __name__,
    static_folder="static",
    static_url_path="/playground",
    template_folder="templates",  # for /docs; the blueprint that is registered first wins
)

# Nothing inline, nothing from elsewhere, and no way for a script to turn a string into HTML.
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
    ]
)
# Python asks the system for these, and Windows may answer text/plain, which browsers will not run.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@playground.get("/")
def page() -> Response:
    return send_from_directory(playground.root_path, "index.html", mimetype="text/html")


@playground.after_request
def set_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    media_type = MEDIA_TYPES.get(PurePosixPath(request.path).suffix)
    if media_type and response.status_code < 400:
        response.mimetype = media_type
    return response
