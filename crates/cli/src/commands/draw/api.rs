//! What the page asks the server to compute. A drawing is a list of strokes of `[x, y]` points.

use anyhow::{Context, Result, bail, ensure};
use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use shapes::{Drawing, MedianShape, Method, Model, Options, Point, svg};

const MOST_DRAWINGS: usize = 200;
/// A frame for each step of the page's slider.
const SLIDER_FRAMES: usize = 101;
const STRIP_FRAMES: usize = 7;

type Reply = Result<Json<Value>, (StatusCode, String)>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    drawings: Vec<Vec<Vec<Point>>>,
    #[serde(default)]
    any_rotation: bool,
    #[serde(default)]
    any_direction: bool,
    #[serde(default)]
    closed: bool,
}

/// The set median, the generalized median, Jiang's median after each drawing, and a picture.
pub async fn medians(Json(question): Json<Question>) -> Reply {
    answer(question, |options, drawings| {
        let set = options.method(Method::Set).median(drawings, None)?;
        let generalized = options.median(drawings, None)?;
        let jiang = options.dynamic_medians(drawings)?;
        let step =
            |(drawing, sod): &(Drawing, f64)| json!({"drawing": drawing.strokes(), "sod": sod});
        Ok(json!({
            "set": shape(&set),
            "generalized": shape(&generalized),
            "jiang": jiang.iter().map(step).collect::<Value>(),
            "svg": svg::medians([("Set median", &set), ("Generalized median", &generalized)]),
        }))
    })
    .await
}

/// The frames from the first drawing to the second, and a picture of a few.
pub async fn morph(Json(question): Json<Question>) -> Reply {
    answer(question, |options, drawings| {
        let [from, to] = drawings else {
            bail!("a morph takes 2 drawings, not {}", drawings.len());
        };
        let frames = options.morph_frames(from, to, SLIDER_FRAMES)?;
        let frames = (frames.iter())
            .map(|frame| json!({"drawing": frame.drawing.strokes(), "alpha": frame.alpha}));
        let strip = svg::morph(&options.morph_frames(from, to, STRIP_FRAMES)?);
        Ok(json!({"frames": frames.collect::<Value>(), "svg": strip}))
    })
    .await
}

fn shape(median: &MedianShape) -> Value {
    json!({
        "drawing": median.drawing.strokes(),
        "sod": median.sod,
        "member": median.member,
        "samples": median.samples.iter().map(Drawing::strokes).collect::<Vec<_>>(),
    })
}

/// Checks the drawings and runs `compute`, away from the thread that serves requests.
async fn answer(
    question: Question,
    compute: fn(Options<'static>, &[Drawing]) -> Result<Value>,
) -> Reply {
    let work = move || {
        let count = question.drawings.len();
        ensure!(
            count <= MOST_DRAWINGS,
            "{count} drawings are past the limit of {MOST_DRAWINGS}"
        );
        let drawings = (1..).zip(question.drawings).map(|(number, strokes)| {
            Drawing::new(strokes).with_context(|| format!("drawing {number}"))
        });
        let options = Options::new().model(Model {
            any_rotation: question.any_rotation,
            any_direction: question.any_direction,
            closed: question.closed,
            ..Model::default()
        });
        compute(options, &drawings.collect::<Result<Vec<_>>>()?)
    };
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(value)) => Ok(Json(value)),
        Ok(Err(error)) => Err((StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    }
}
