//! Writes and checks a library for every width and shape.

mod code;
mod linear;
mod montgomery;
#[path = "../src/shape.rs"]
mod shape;
mod step;

use std::path::Path;
use std::{env, fs};

use code::Code;
use montgomery::Montgomery;
use scotopic_check::{Argument, Draft};
use scotopic_isa::{MODULUS_ROWS, Operand, Width};
use shape::{Kernel, MAX_BITS, Shape, TABLE};
use step::Steps;

fn draft(width: Width, shape: Shape, has_square: bool) -> Draft {
    let mut code = Code::new(shape);
    let products = Montgomery::new(&mut code, has_square);
    let steps = Steps::new(&mut code);
    let (words, [x, y, z]) = (shape.element(), [Operand::X, Operand::Y, Operand::Z]);
    let (input, output) = (Argument::input(words), Argument::output(words));
    let unary = [input.clone(), Argument::NONE, output.clone()];
    let step = |total| [Argument::updated(1), Argument::input(TABLE * words), total];

    let mut kernel = |kernel: Kernel, arguments: [Argument; 3], body: &dyn Fn(&mut Code)| {
        body(&mut code);
        code.listing.end_kernel(kernel.into(), &format!("{kernel:?}"), arguments);
    };
    let advancing = input.clone().advancing();
    kernel(Kernel::Multiply, [input.clone(), advancing, output.clone()], &|code| code.calls(products.product(x, y, z)));
    kernel(Kernel::Square, unary.clone(), &|code| code.calls(products.square(x, z)));
    kernel(Kernel::Add, [input.clone(), input, output], &linear::add);
    kernel(Kernel::Copy, unary.clone(), &|code| code.copy(x, z, words));
    kernel(Kernel::Import, unary.clone(), &|code| products.import(code));
    kernel(Kernel::Join, unary, &linear::join);
    let inverse = [Argument::input(shape.words + 1), Argument::NONE, Argument::output(shape.words + 1)];
    kernel(Kernel::Refine, inverse, &|code| products.refine(code));
    kernel(Kernel::Window, step(Argument::updated(words)), &|code| steps.write(code, &products, 4));
    kernel(Kernel::Joint, step(Argument::updated(words)), &|code| steps.write(code, &products, 1));
    kernel(Kernel::Lookup, step(Argument::updated(words).advancing()), &|code| steps.write(code, &products, 0));

    let mut constants = vec![0; shape.modulus() * width.limbs()];
    constants[shape.unit() * width.limbs()] = 1;
    Draft {
        width,
        // No kernel uses the cores' own reduction.
        modulus: vec![0; MODULUS_ROWS * width.limbs()],
        constants,
        parameter_words: shape.scratch() - shape.modulus(),
        reserved_words: code.reserved_words(),
        program: code.listing.program,
        kernels: code.listing.kernels,
    }
}

fn main() {
    println!("cargo::rerun-if-changed=build");
    let mut libraries = String::new();
    for (&width, digits) in Width::ALL.iter().flat_map(|width| [(width, 1), (width, 2)]) {
        // A modulus that starts with many ones takes a word more.
        for words in 1..=MAX_BITS / digits / width.bits() + 1 {
            let shape = Shape { words, digits };
            // The largest have no room for a squaring of its own.
            let library = draft(width, shape, true).to_rust().or_else(|_| draft(width, shape, false).to_rust());
            let library = library.unwrap_or_else(|fault| panic!("{shape:?} at {width:?}: {fault}"));
            libraries += &format!("({shape:?}, {library}),\n");
        }
    }
    let path = Path::new(&env::var("OUT_DIR").unwrap()).join("libraries.rs");
    fs::write(path, format!("&[{libraries}]")).unwrap();
}
