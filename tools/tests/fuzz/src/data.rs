//! Users' samples, labels and weights, in every format.

use std::sync::LazyLock;

use scotopic_learn::{Dataset, Layer, Model, Reading, Samples};

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::from_json(&crate::samples(&["model.json"])[0]).unwrap());

pub fn seeds() -> Vec<Vec<u8>> {
    let npy = b"\x93NUMPY\x01\0\x39\0{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3)}\n\x01\0\x02\0\x03\0\x04\0\x05\0\x06\0";
    let seeds: [&[u8]; _] = [
        b"\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02abcd",
        npy,
        b"A title\r\n;width;height;depth;kind\r\n0;1,5;2;3;cup\r\n1;\"-2e1\";0;7;plate\r\n",
        b"[[1, 2.5, 3], [4, 5, 6]]",
        include_bytes!("../../../cli/tests/pictures/one.png"),
        include_bytes!("../../../cli/tests/pictures/one.jpg"),
    ];
    seeds.map(Vec::from).into()
}

pub fn check(bytes: &[u8]) -> bool {
    let (mut for_model, mut labelled) = (Reading::default(), Reading::default());
    (for_model.schema, labelled.label_column) = (Some(MODEL.schema()), Some("last"));
    let fitted = Samples::read(bytes, for_model)
        .inspect(|samples| assert!(samples.iter().all(|sample| MODEL.scores(sample).is_ok())));
    let any = Samples::read(bytes, Reading::default());
    let data =
        Dataset::read(bytes, labelled).inspect(|data| assert!(data.samples().all(|(_, class)| class < data.classes())));
    let labels = Dataset::label(Samples::new(1, vec![0.0; 2]).unwrap(), bytes, Reading::default());
    fitted.is_ok() | any.is_ok() | data.is_ok() | labels.is_ok() | Layer::read(bytes).is_ok()
}
