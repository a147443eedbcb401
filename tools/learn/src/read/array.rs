use std::collections::BTreeMap;

pub const MAX_VALUES: usize = 1 << 28;

/// Numbers in row-major order, of which NaN is a missing one, and what their file says of them.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
    pub origin: Origin,
    /// As in [`Cells`](crate::Cells).
    pub words: BTreeMap<usize, Vec<String>>,
    /// Each of these is empty if the file has none.
    pub names: Vec<String>,
    pub labels: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Numbers,
    Booleans,
    Picture,
}

impl Array {
    pub fn new(shape: Vec<usize>, values: Vec<f32>) -> Array {
        Array { shape, values, ..Array::default() }
    }
}
