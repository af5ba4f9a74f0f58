//! Work on the first groups while the rest of the input is still being checked.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::{panic, thread};

use anyhow::Result;
use seq_batch::{Cancelled, Observer, Run};

use super::{Block, GroupView, Groups, KEPT_BYTES};
use crate::input::{Case, ReadOptions};

/// Whether the check has ended, which cancels the early work.
#[derive(Default)]
struct Checked(AtomicBool);

impl Observer for Checked {
    fn cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl Groups {
    /// As [`open`](Self::open), while the threads of `run` do `work` on the first groups.
    ///
    /// Also returns what they finished, in the order of the groups. That is nothing if groups turn
    /// out to be scattered, or unless the letters' [`Case`] is kept.
    pub fn open_while<R: Send>(
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
        run: Run,
        work: impl Fn(GroupView, Run) -> Option<R> + Sync,
    ) -> Result<(Self, Vec<Option<R>>)> {
        if run.thread_count() == 1 {
            return Ok((Self::open(paths, options)?, Vec::new()));
        }
        let (checked, work) = (&Checked::default(), &work);
        let (sender, blocks) = mpsc::channel::<Arc<Block>>();
        let worker = move || {
            let start = |group: GroupView| {
                let found = (!checked.cancelled()).then(|| work(group, run.observer(checked)));
                Ok::<_, Cancelled>(found.flatten())
            };
            let blocks = blocks.into_iter().take_while(|_| !checked.cancelled());
            let found = blocks.map_while(|block| run.map(block.groups(), start).ok());
            found.flatten().collect()
        };
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, worker)?;
            let groups = Self::survey(paths, options, KEPT_BYTES, Some(sender));
            checked.0.store(true, Relaxed);
            let found = worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause));
            let groups = groups?;
            let holds = !groups.scattered && groups.case == Case::Kept;
            Ok((groups, if holds { found } else { Vec::new() }))
        })
    }
}
