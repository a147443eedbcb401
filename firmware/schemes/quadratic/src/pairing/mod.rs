//! Jobs whose pairings are their result. They see public points alone.

mod each;
mod product;
mod self_test;

pub use each::each;
pub use product::is_one;
pub use self_test::self_test;
