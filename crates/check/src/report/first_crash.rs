//! Which of several errors a run is likeliest to die of.
//!
//! A site ends a run if the run gets to it, and to none that comes earlier. Two ways to two sites mostly start alike, so
//! a run that gets to the later one needs only the rest of the way to get to the earlier one.
//!
//! The shares here were chosen on the corpus of real class paths.

use crate::judge::Chance;
use crate::limits;
use crate::reach::Step;

/// The share of runs that get past one reason for doubt.
const PASSING: f64 = 0.8;
/// The same, off the way that the run is known to take.
const PASSING_ASIDE: f64 = 0.6;
/// The share of runs that get to a site aside with no reason for doubt.
const CERTAIN: f64 = 0.95;
/// The share of lambdas and callbacks that run before the code after the place where they are made.
const RUN_AT_ONCE: f64 = 0.3;

/// For each error, given the chances of its sites: a number in proportion to the runs that die of it.
pub(super) fn shares(errors: &[&[Chance]]) -> Vec<f64> {
    let sites =
        errors.iter().enumerate().flat_map(|(error, chances)| chances.iter().map(move |chance| (error, chance)));
    let mut sites: Vec<_> = sites.collect();
    sites.sort_by_key(|(_, chance)| chance.doubt);
    sites.truncate(limits::RANKED_SITES);
    sites.sort_by_cached_key(|(_, chance)| chance.time());

    let mut shares = vec![0.0_f64; errors.len()];
    for (place, &(error, chance)) in sites.iter().enumerate() {
        // By error: the share of the runs to this site that it ends before.
        let mut ended = vec![0.0_f64; errors.len()];
        for &(other, earlier) in &sites[..place] {
            ended[other] = ended[other].max(share_getting_aside(&earlier.steps, &chance.steps));
        }
        let surviving: f64 = ended.iter().map(|share| 1.0 - share).product();
        shares[error] = shares[error].max(PASSING.powi(chance.doubt.into()) * surviving);
    }
    shares
}

/// Of the runs that take the way `taken`, the share that first come to the end of `aside`.
fn share_getting_aside(aside: &[Step], taken: &[Step]) -> f64 {
    let (Some((site, way)), Some((own_site, own_way))) = (aside.split_last(), taken.split_last()) else { return 0.0 };
    let common = way.iter().zip(own_way).take_while(|(first, second)| first.node == second.node).count();
    let is_in_one_method = common == way.len() && common == own_way.len();
    let shared_doubt =
        if is_in_one_method { own_site.doubt } else { way[..common].last().map_or(0, |step| step.doubt) };
    let deferrals = way[common..].iter().filter(|step| step.is_deferred).count();
    CERTAIN * PASSING_ASIDE.powi(site.doubt.saturating_sub(shared_doubt).into()) * RUN_AT_ONCE.powi(deferrals as i32)
}
