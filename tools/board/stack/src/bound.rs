//! The bound. Calls through pointers cut a stack into runs of direct calls, and each run but the
//! first starts at a function whose address is held somewhere. Nothing is assumed about which
//! pointer reaches which function, so every such function is charged its deepest run, as often as
//! it can be on the stack.

use anyhow::{Context, Result, ensure};

use crate::Limits;
use crate::program::Function;

/// A panic ends a run too, and there can be two.
const OPEN_RUNS: u64 = 3;

/// In bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct Depths {
    pub bound: u64,
    /// The deepest run of a request and then of a handler, once around each cycle. It is no bound.
    pub request: u64,
}

/// The runs of direct calls from one function.
#[derive(Clone, Copy, Default)]
struct Runs {
    deepest: u64,
    /// Of those that end in a call through a pointer.
    onward: Option<u64>,
    without_recursion: u64,
}

/// Tarjan's search, which finishes each cycle after all that it calls.
struct Search<'a> {
    functions: &'a [Function],
    limits: &'a Limits,
    runs: Vec<Option<Runs>>,
    unfinished: Vec<usize>,
}

impl Search<'_> {
    fn callees(&self, function: usize) -> Vec<usize> {
        let callees = self.functions[function].callees.iter().copied();
        callees.filter(|&callee| !self.functions[callee].name.contains(&self.limits.panic_handler)).collect()
    }

    fn runs(&mut self, function: usize) -> Result<Runs> {
        self.visit(function)?;
        Ok(self.runs[function].expect("a search ends with nothing unfinished"))
    }

    /// Returns the first place among the unfinished functions that this one reaches.
    fn visit(&mut self, function: usize) -> Result<usize> {
        if self.runs[function].is_some() {
            return Ok(usize::MAX);
        }
        if let Some(place) = self.unfinished.iter().position(|&other| other == function) {
            return Ok(place);
        }
        let place = self.unfinished.len();
        self.unfinished.push(function);
        let mut first = usize::MAX;
        for callee in self.callees(function) {
            first = first.min(self.visit(callee)?);
        }
        if first < place {
            return Ok(first);
        }
        let members = self.unfinished.split_off(place);
        self.finish(&members, first == place)?;
        Ok(usize::MAX)
    }

    fn finish(&mut self, members: &[usize], is_cycle: bool) -> Result<()> {
        let (mut once, mut own, mut below) = (0, 0, Runs::default());
        for &member in members {
            let Function { name, frame, has_variable_frame, calls_pointer, calls_unknown_code, .. } =
                &self.functions[member];
            ensure!(!calls_unknown_code, "{name} branches out of the code");
            let extra = if *has_variable_frame { self.limits.variable_frames.get(name) } else { Some(0) };
            let frame = frame + extra.with_context(|| format!("{name} has a variable frame, with no stated limit"))?;
            let times = if is_cycle { self.limits.recursion.get(name) } else { Some(1) };
            own += frame * times.with_context(|| format!("{name} is recursive, with no stated limit"))?;
            once += frame;
            below.onward = below.onward.max(calls_pointer.then_some(0));
            for callee in self.callees(member).into_iter().filter_map(|callee| self.runs[callee]) {
                below.deepest = below.deepest.max(callee.deepest);
                below.onward = below.onward.max(callee.onward);
                below.without_recursion = below.without_recursion.max(callee.without_recursion);
            }
        }
        let runs = Runs {
            deepest: own + below.deepest,
            onward: below.onward.map(|bytes| own + bytes),
            without_recursion: once + below.without_recursion,
        };
        members.iter().for_each(|&member| self.runs[member] = Some(runs));
        Ok(())
    }

    fn of_each(&mut self, is_chosen: impl Fn(&Function) -> bool) -> Result<Vec<Runs>> {
        let functions = self.functions;
        (0..functions.len()).filter(|&place| is_chosen(&functions[place])).map(|place| self.runs(place)).collect()
    }

    fn named(&mut self, name: &str) -> Result<Vec<Runs>> {
        let runs = self.of_each(|function| function.name.contains(name))?;
        ensure!(!runs.is_empty(), "no function's name contains {name}");
        Ok(runs)
    }
}

impl Depths {
    pub fn of(functions: &[Function], limits: &Limits) -> Result<Self> {
        let mut search = Search { functions, limits, runs: vec![None; functions.len()], unfinished: Vec::new() };
        let roots = limits.roots.iter().map(|name| search.named(name)).collect::<Result<Vec<_>>>()?.concat();
        let entries =
            [search.of_each(|function| function.is_pointed_to)?, search.named(&limits.panic_handler)?].concat();
        let deepest = |runs: &[Runs]| runs.iter().map(|runs| runs.deepest).max().unwrap_or(0);
        let onward: u64 = entries.iter().filter_map(|runs| runs.onward).sum();
        let handlers = search.of_each(|function| function.is_pointed_to && function.name.contains(&limits.handlers))?;
        let once = |runs: &[Runs]| runs.iter().map(|runs| runs.without_recursion).max().unwrap_or(0);
        let request = once(&search.named(&limits.request)?) + once(&handlers);
        Ok(Self { bound: deepest(&roots) + limits.pointer_entries * onward + OPEN_RUNS * deepest(&entries), request })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(name: &str, frame: u64, callees: &[usize]) -> Function {
        Function { name: name.into(), frame, callees: callees.iter().copied().collect(), ..Function::default() }
    }

    /// `main` calls `left` and `right`, and `left` calls `right` and can panic.
    fn program() -> (Vec<Function>, Limits) {
        let functions = [("main", 1, &[1, 2][..]), ("left", 10, &[2, 3]), ("right", 100, &[]), ("panic", 0, &[])];
        let limits = Limits {
            roots: vec!["main".into()],
            panic_handler: "panic".into(),
            request: "left".into(),
            handlers: "route".into(),
            pointer_entries: 2,
            ..Limits::default()
        };
        (functions.map(|(name, frame, callees)| function(name, frame, callees)).into(), limits)
    }

    #[test]
    fn the_deepest_path_counts() {
        let (functions, limits) = program();
        assert_eq!(Depths::of(&functions, &limits).unwrap(), Depths { bound: 111, request: 110 });
    }

    #[test]
    fn functions_behind_pointers_can_all_nest() {
        let (mut functions, limits) = program();
        functions[2].calls_pointer = true;
        functions.push(Function { is_pointed_to: true, ..function("route", 1000, &[2]) });
        functions.push(Function { is_pointed_to: true, calls_pointer: true, ..function("future", 5000, &[]) });
        functions.push(function("unreachable", 1 << 30, &[]));
        let bound = 111 + 2 * (1100 + 5000) + OPEN_RUNS * 5000;
        assert_eq!(Depths::of(&functions, &limits).unwrap(), Depths { bound, request: 110 + 1100 });
    }

    #[test]
    fn recursion_and_variable_frames_need_stated_limits() {
        let (mut functions, mut limits) = program();
        let refusal = |functions: &[Function], limits: &Limits| Depths::of(functions, limits).unwrap_err().to_string();
        functions[2].callees.insert(1);
        limits.recursion.0.insert("left".into(), 3);
        assert_eq!(refusal(&functions, &limits), "right is recursive, with no stated limit");
        limits.recursion.0.insert("right".into(), 2);
        assert_eq!(Depths::of(&functions, &limits).unwrap(), Depths { bound: 231, request: 110 });

        functions[0].has_variable_frame = true;
        assert_eq!(refusal(&functions, &limits), "main has a variable frame, with no stated limit");
        limits.variable_frames.0.insert("main".into(), 4000);
        assert_eq!(Depths::of(&functions, &limits).unwrap().bound, 4231);

        functions[0].callees.insert(0);
        assert_eq!(refusal(&functions, &limits), "main is recursive, with no stated limit");
    }
}
