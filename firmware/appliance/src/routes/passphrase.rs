//! Trying passphrases, and changing the one that unlocks.

use scotopic_compute::Call;
use scotopic_http::{Refusal, Reply, json};
use scotopic_protocol::admin::NewPassphrase;
use scotopic_store::{Cost, Error, Passphrase, Recipe, Stretched};

use crate::session::Session;
use crate::state::State;
use crate::stored::audit::Act;
use crate::throttle::Guess;

/// Of Argon2id, at about 3,000 instructions each.
const BLOCKS_IN_A_SLICE: usize = 3072;

async fn stretch(
    session: &Session,
    call: &Call,
    passphrase: Passphrase<'_>,
    recipe: Recipe,
) -> Result<Stretched, Refusal> {
    let _turn = session.state().stretching.take(1).ok_or_else(|| Refusal::busy("another passphrase is being tried"))?;
    let mut stretching = passphrase.start(recipe)?;
    loop {
        match stretching.advance(BLOCKS_IN_A_SLICE) {
            Some(stretched) => return Ok(stretched),
            None => call.cores.pause().await,
        }
    }
}

/// For a passphrase that is being chosen.
pub async fn choose(session: &Session, call: &Call, passphrase: Passphrase<'_>) -> Result<Stretched, Refusal> {
    stretch(session, call, passphrase, Recipe::new(Cost::DEFAULT, call.cores.random())).await
}

/// Lets `check` try a passphrase, unless the caller has guessed wrong too often.
pub async fn attempt<T>(
    (session, call): (&Session, &Call),
    (text, recipe): (&str, Recipe),
    check: impl FnOnce(&mut State, &Stretched) -> Result<T, Refusal>,
) -> Result<(T, Stretched), Refusal> {
    let (address, now) = (session.address, session.now());
    session.state().throttle.admit(address, Guess::Passphrase, || now)?;
    // It counts as wrong until it has ended, so that hanging up saves a guesser nothing.
    session.state().throttle.failed(address, Guess::Passphrase, now);
    let outcome = async {
        let stretched =
            stretch(session, call, Passphrase::new(text).map_err(|_| Error::WrongPassphrase)?, recipe).await?;
        check(&mut session.state(), &stretched).map(|checked| (checked, stretched))
    };
    let outcome = outcome.await;
    if !outcome.as_ref().is_err_and(|refusal| refusal.code == "wrong_passphrase") {
        session.state().throttle.forgive(address, Guess::Passphrase);
    }
    outcome
}

/// For acts that a stolen token must not be enough for.
pub async fn confirm(session: &Session, call: &Call, text: &str) -> Result<(), Refusal> {
    let recipe = session.state().phase.unlocked()?.vault.recipe();
    let check = |state: &mut State, it: &_| Ok(state.phase.unlocked()?.vault.check_passphrase(&state.store, it)?);
    attempt((session, call), (text, recipe), check).await.map(drop)
}

pub async fn change(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let request: NewPassphrase = json("the body", &call.body)?;
    let new = Passphrase::new(&request.new_passphrase)?;
    confirm(session, call, &request.passphrase).await?;
    let new = choose(session, call, new).await?;
    let act = Act::Essential("passphrase", "");
    session.act_by(act, &[], |vault, store, changes| vault.rekey(store, &new, changes), |_| Reply::empty())
}
