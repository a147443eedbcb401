/// Why a workload could not be run. A wrong result is not an error here, but an outcome.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no workload {0:?}")]
    UnknownWorkload(String),
    #[error("the appliance gave a label in place of scores")]
    NoScores,
    #[error("the appliance has no route or kind of key called {0:?}")]
    NotServed(String),
    #[error("cannot make the workload's inputs: {0}")]
    Inputs(Box<dyn std::error::Error + Send + Sync>),
    #[error("the software baseline failed: {0}")]
    Baseline(&'static str),
    #[error(transparent)]
    Appliance(#[from] scotopic_appliance::Error),
    #[error(transparent)]
    Client(#[from] scotopic_client::Error),
    #[error(transparent)]
    Compute(#[from] scotopic_compute::Error),
    #[error(transparent)]
    Data(#[from] scotopic_learn::Error),
    #[error(transparent)]
    File(#[from] scotopic_protocol::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Scheme(#[from] scotopic_schemes::Error),
    #[error(transparent)]
    Table(#[from] scotopic_appliance::table::Error),
}
