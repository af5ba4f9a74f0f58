//! `stringwise draw`: a page to draw on, served to this machine alone.

mod api;

use std::io::{Write, stdout};
use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use clap::Args;
use tokio::net::TcpListener;

const MOST_BODY_BYTES: usize = 2 << 20;
const PAGE: &str = concat!(
    include_str!("page.html"),
    "<style>",
    include_str!("page.css"),
    "</style><script type=\"module\">",
    include_str!("page.js"),
    "</script>",
);
/// Six of one letter and four scribbles.
const EXAMPLE: &str = include_str!("../../../../../examples/six-of-ten.ndjson");
/// The page loads nothing from elsewhere, and no other page may frame it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data:; connect-src 'self'; frame-ancestors 'none'";

/// Serve a page on which to draw shapes and see their medians
///
/// The page is served to this machine alone, until Ctrl-C.
#[derive(Args)]
pub struct Draw {
    /// Port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8644)]
    port: u16,
}

impl Draw {
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            // Questions wait their turn, so that their memory does not add up.
            .max_blocking_threads(1)
            .build()?;
        runtime.block_on(serve(self.port))
    }
}

async fn serve(port: u16) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener
        .with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)"))?;
    let page = ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(PAGE));
    let routes = Router::new()
        .route("/", get(page))
        .route("/example", get(EXAMPLE))
        .route("/medians", post(api::medians))
        .route("/morph", post(api::morph))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(middleware::from_fn(guard));
    writeln!(stdout(), "http://{}/", listener.local_addr()?)?;
    Ok(axum::serve(listener, routes).await?)
}

async fn guard(request: Request, next: Next) -> Response {
    let headers = request.headers();
    if !is_from_this_page(headers) {
        return (
            StatusCode::FORBIDDEN,
            "the Host or Origin is not this page's",
        )
            .into_response();
    }
    // The body limit would stop such a request too, but only once it had arrived.
    let declared = text(headers, header::CONTENT_LENGTH).and_then(|bytes| bytes.parse().ok());
    if declared.is_some_and(|bytes: u64| bytes > MOST_BODY_BYTES as u64) {
        let message = format!(
            "the drawings are past the limit of {} MiB",
            MOST_BODY_BYTES >> 20
        );
        return (StatusCode::PAYLOAD_TOO_LARGE, message).into_response();
    }
    next.run(request).await
}

/// Other sites can make a browser call this port, and can point names of their own at it. Any
/// port passes in `Host`, so that a forwarded one works.
fn is_from_this_page(headers: &HeaderMap) -> bool {
    let Some(host) = text(headers, header::HOST) else {
        return false;
    };
    let is_local = |name: Authority| matches!(name.host(), "127.0.0.1" | "localhost");
    let mut origins = headers.get_all(header::ORIGIN).iter();
    host.parse().is_ok_and(is_local) && origins.all(|origin| *origin == format!("http://{host}"))
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
