//! Drawings: strokes of points.

use crate::Error;
use crate::path::{difference, norm};

/// Costs square their vectors in single precision, which holds up to 3e38.
pub(crate) const LARGEST_COORDINATE: f64 = 1e15;

/// A point `[x, y]`. Pictures show y pointing down, as screens do.
pub type Point = [f64; 2];

/// Strokes in the order drawn, each with at least one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    strokes: Vec<Vec<Point>>,
}

impl Drawing {
    /// Checks the points and leaves out empty strokes. Dots and repeated points are fine.
    ///
    /// ```
    /// use shapes::{Drawing, Error};
    ///
    /// let letter_i = Drawing::new([vec![[0.0, 2.0], [0.0, 6.0]], vec![[0.0, 0.0]]])?;
    /// assert_eq!(letter_i.strokes().len(), 2);
    /// assert_eq!(Drawing::new([vec![]]), Err(Error::NoPoints));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new(strokes: impl IntoIterator<Item: Into<Vec<Point>>>) -> Result<Self, Error> {
        let mut strokes: Vec<Vec<Point>> = strokes.into_iter().map(Into::into).collect();
        for (stroke, points) in strokes.iter().enumerate() {
            let values = points.as_flattened();
            let is_bad = |value: &f64| value.is_nan() || value.abs() > LARGEST_COORDINATE;
            if let Some(index) = values.iter().position(is_bad) {
                return Err(Error::BadCoordinate {
                    stroke,
                    point: index / 2,
                    value: values[index],
                });
            }
        }
        strokes.retain(|points| !points.is_empty());
        if strokes.is_empty() {
            return Err(Error::NoPoints);
        }
        Ok(Self { strokes })
    }

    /// For strokes that this crate computed from checked ones.
    pub(crate) fn from_valid(strokes: Vec<Vec<Point>>) -> Self {
        Self { strokes }
    }

    /// The strokes.
    pub fn strokes(&self) -> &[Vec<Point>] {
        &self.strokes
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        self.strokes.iter().flatten().copied()
    }

    pub(crate) fn point_count(&self) -> usize {
        self.strokes.iter().map(Vec::len).sum()
    }

    /// How far the pen travels, lifted or not, and back to the start if the drawing is `closed`.
    pub(crate) fn length(&self, closed: bool) -> f64 {
        let next = self
            .points()
            .skip(1)
            .chain(self.points().take(closed.into()));
        self.points()
            .zip(next)
            .map(|(from, to)| norm(difference(to, from)))
            .sum()
    }

    /// The drawing with every point moved.
    pub(crate) fn map(&self, moved: impl Fn(Point) -> Point) -> Self {
        let stroke = |points: &Vec<Point>| points.iter().copied().map(&moved).collect();
        Self::from_valid(self.strokes.iter().map(stroke).collect())
    }
}

impl AsRef<Drawing> for Drawing {
    fn as_ref(&self) -> &Drawing {
        self
    }
}
