//! A bound on the work for one class, since a hostile method can make the analysis cubic in its size.

use super::Check;
use crate::limits::MAX_DEX_WORK;

pub(super) struct Budget(usize);

impl Budget {
    pub fn new() -> Budget {
        Budget(MAX_DEX_WORK)
    }

    pub fn spent(&self) -> usize {
        MAX_DEX_WORK - self.0
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Check {
        self.0 = self.0.saturating_sub(work);
        if self.0 == 0 { reject!("the class is too complex for clinit to verify") } else { Ok(()) }
    }
}
