//! A `Clone` whose `clone_from` reuses memory, which a derived one does not. Rollback copies the
//! whole state twice a frame.

/// Fields after `slices` are small vectors of `Copy` items, which are copied whole. Those after
/// `lists` are vectors that are usually short. `clone` names every field, so one that is left out does not compile.
macro_rules! clone_in_place {
    ($type:ident { $($field:ident),* } $(slices { $($slice:ident),* })? $(lists { $($list:ident),* })?) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self {
                    $($field: Clone::clone(&self.$field),)*
                    $($($slice: smallvec::SmallVec::from_slice(&self.$slice),)*)?
                    $($($list: Clone::clone(&self.$list),)*)?
                }
            }

            #[inline(always)]
            fn clone_from(&mut self, other: &Self) {
                $(Clone::clone_from(&mut self.$field, &other.$field);)*
                $($($crate::state::reuse::copy_slice(&mut self.$slice, &other.$slice);)*)?
                $($($crate::state::reuse::copy_list(&mut self.$list, &other.$list);)*)?
            }
        }
    };
}

pub(crate) use clone_in_place;

/// As `SmallVec::clone_from`, with no call for a list that stays empty.
#[inline(always)]
pub(crate) fn copy_slice<A: smallvec::Array<Item: Copy>>(
    to: &mut smallvec::SmallVec<A>,
    from: &[A::Item],
) {
    if to.len() != from.len() {
        refill(to, from);
    } else if !from.is_empty() {
        to.copy_from_slice(from);
    }
}

#[inline(never)]
fn refill<A: smallvec::Array<Item: Copy>>(to: &mut smallvec::SmallVec<A>, from: &[A::Item]) {
    to.clear();
    to.extend_from_slice(from);
}

/// As `Vec::clone_from`, with no call for a list that keeps its length, as most do between frames.
#[inline(always)]
pub(crate) fn copy_list<T: Clone>(to: &mut Vec<T>, from: &Vec<T>) {
    if to.len() != from.len() {
        to.clone_from(from);
    } else if !from.is_empty() {
        to.clone_from_slice(from);
    }
}

/// As `Vec::clone_from`, with `reuse` copying onto the items that are already there.
pub(crate) fn copy_each<T: Clone>(to: &mut Vec<T>, from: &[T], reuse: impl Fn(&mut T, &T)) {
    to.truncate(from.len());
    to.iter_mut()
        .zip(from)
        .for_each(|(to, from)| reuse(to, from));
    to.extend_from_slice(&from[to.len()..]);
}
