//! The Montgomery arithmetic of the system's OpenSSL 3, which the `openssl` crate does not offer.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use anyhow::Result;
use rug::Integer as Big;
use rug::integer::Order;

use super::loading::Shared;
use super::modulus::Modulus;

/// A `BIGNUM`, a `BN_CTX` or a `BN_MONT_CTX`.
type Object = *mut c_void;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            fn load() -> Result<Functions> {
                let library = Shared::open("libcrypto.so.3")?;
                // SAFETY: the types are those of openssl/bn.h.
                Ok(unsafe { Functions { $($name: library.function(stringify!($name))?,)* } })
            }
        }
    };
}

functions! {
    BN_lebin2bn(*const u8, c_int, Object) -> Object;
    BN_bn2lebinpad(Object, *mut u8, c_int) -> c_int;
    BN_dup(Object) -> Object;
    BN_free(Object);
    BN_CTX_new() -> Object;
    BN_CTX_free(Object);
    BN_MONT_CTX_new() -> Object;
    BN_MONT_CTX_set(Object, Object, Object) -> c_int;
    BN_MONT_CTX_free(Object);
    BN_to_montgomery(Object, Object, Object, Object) -> c_int;
    BN_from_montgomery(Object, Object, Object, Object) -> c_int;
    BN_mod_mul_montgomery(Object, Object, Object, Object, Object) -> c_int;
    BN_mod_exp_mont_consttime(Object, Object, Object, Object, Object, Object) -> c_int;
}

/// Calls a function that fails only without memory, and then gives zero.
macro_rules! call {
    ($functions:expr, $name:ident($($argument:expr),*)) => {{
        // SAFETY: each object is live and of the kind that the function takes, each buffer comes with its length, and
        // these functions let their result be an operand.
        let result = unsafe { ($functions.$name)($($argument),*) };
        assert!(result as isize > 0, concat!(stringify!($name), " failed"));
        result
    }};
}

pub struct Number(Object, Rc<Functions>);

impl Number {
    fn new(functions: &Rc<Functions>, value: &Big) -> Number {
        let bytes = Vec::from_iter(value.to_digits::<u64>(Order::Lsf).into_iter().flat_map(u64::to_le_bytes));
        Number(call!(functions, BN_lebin2bn(bytes.as_ptr(), bytes.len() as c_int, null_mut())), functions.clone())
    }
}

impl Clone for Number {
    fn clone(&self) -> Number {
        Number(call!(self.1, BN_dup(self.0)), self.1.clone())
    }
}

impl Drop for Number {
    fn drop(&mut self) {
        // SAFETY: nothing else holds it.
        unsafe { (self.1.BN_free)(self.0) }
    }
}

pub struct OpenSsl {
    functions: Rc<Functions>,
    modulus: Number,
    bytes: usize,
    montgomery: Object,
    scratch: Object,
}

impl OpenSsl {
    fn read(&self, number: &Number) -> Big {
        let mut bytes = vec![0; self.bytes];
        call!(self.functions, BN_bn2lebinpad(number.0, bytes.as_mut_ptr(), bytes.len() as c_int));
        Big::from_digits(&bytes, Order::Lsf)
    }
}

impl Drop for OpenSsl {
    fn drop(&mut self) {
        // SAFETY: nothing else holds them.
        unsafe {
            (self.functions.BN_MONT_CTX_free)(self.montgomery);
            (self.functions.BN_CTX_free)(self.scratch);
        }
    }
}

impl Modulus for OpenSsl {
    type Residue = Number;

    fn new(modulus: &Big) -> Result<OpenSsl> {
        let (functions, bytes) = (Rc::new(Functions::load()?), modulus.significant_digits::<u8>());
        let (montgomery, scratch) = (call!(functions, BN_MONT_CTX_new()), call!(functions, BN_CTX_new()));
        let modulus = Number::new(&functions, modulus);
        call!(functions, BN_MONT_CTX_set(montgomery, modulus.0, scratch));
        Ok(OpenSsl { functions, modulus, bytes, montgomery, scratch })
    }

    fn enter(&self, value: &Big) -> Number {
        let number = Number::new(&self.functions, value);
        call!(self.functions, BN_to_montgomery(number.0, number.0, self.montgomery, self.scratch));
        number
    }

    fn leave(&self, residue: &Number) -> Big {
        let number = residue.clone();
        call!(self.functions, BN_from_montgomery(number.0, number.0, self.montgomery, self.scratch));
        self.read(&number)
    }

    fn multiply(&self, a: &mut Number, b: &Number) {
        call!(self.functions, BN_mod_mul_montgomery(a.0, a.0, b.0, self.montgomery, self.scratch));
    }

    fn square(&self, a: &mut Number) {
        call!(self.functions, BN_mod_mul_montgomery(a.0, a.0, a.0, self.montgomery, self.scratch));
    }

    fn secret_power(&self, base: &Big, exponent: &Big) -> Big {
        let [power, base, exponent] = [&Big::new(), base, exponent].map(|value| Number::new(&self.functions, value));
        let OpenSsl { modulus, montgomery, scratch, .. } = self;
        call!(self.functions, BN_mod_exp_mont_consttime(power.0, base.0, exponent.0, modulus.0, *scratch, *montgomery));
        self.read(&power)
    }
}

#[test]
fn it_agrees_with_gmp() {
    let modulus = (Big::from(1) << 521u32) - 1u8;
    let (ring, base) = (OpenSsl::new(&modulus).unwrap(), Big::from(&modulus >> 7u32) / 5u8);
    let mut residue = ring.powers(&ring.enter(&base), 4).remove(3);
    ring.square(&mut residue);
    let expected = base.clone().pow_mod(&6.into(), &modulus).unwrap();
    assert_eq!([&ring.leave(&residue), &ring.secret_power(&base, &6.into())], [&expected; 2]);
}
