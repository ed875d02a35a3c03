//! A* over polygons.
//!
//! A polygon is entered a few times at most, so the cost is bounded by the size of the mesh, however
//! many ways there are round its obstacles. The price is a path that may be longer than the shortest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::funnel::{Funnel, Strings};
use super::polygon::{Portal, State};
use super::{Corner, MeshLink, Spot, Walkable};
use crate::base::terrain::LinkKind;

/// How many ways into one polygon are followed. In a long one, each may be the best to some part.
const MAX_ENTRIES: u8 = 6;
/// A polygon that spans less than this many agent radii is entered once.
const SMALL: f64 = 8.0;
/// How much a later way into a polygon must save to be followed, in agent radii.
const LEAST_SAVING: f64 = 0.5;
/// What a link costs beyond its length, in agent radii, so that none is taken to save a step or two.
const LINK_COST: f64 = 4.0;

/// One way into a polygon.
#[derive(Clone, Copy)]
struct Visit {
    polygon: u32,
    /// The visit before it.
    parent: u32,
    entry: Entry,
    funnel: Funnel,
    /// Once it has been followed, the visit to the same polygon that was followed before it.
    rival: Option<u32>,
}

#[derive(Clone, Copy)]
enum Entry {
    Start,
    /// An index into the portals of the parent's polygon.
    Portal(u32),
    Link(u32),
}

/// Where to aim for an estimate. A goal on this side of a portal is as far, by way of the portal,
/// as its mirror image.
#[inline]
fn beyond(portal: &Portal, goal: DVec2) -> DVec2 {
    let forward = (portal.right - portal.left).perp();
    let ahead = (goal - portal.left).dot(forward);
    if ahead < 0.0 {
        goal - forward * (2.0 * ahead / forward.length_squared())
    } else {
        goal
    }
}

/// The visits to one polygon.
#[derive(Clone, Copy)]
struct Entries {
    /// How many have been followed, and the last of them.
    count: u8,
    last: u32,
    /// For a small polygon, the least estimate of any that was offered.
    best: f32,
}

struct Search {
    visits: Vec<Visit>,
    strings: Strings,
    /// By polygon.
    entries: Vec<Entries>,
    /// The bits of an estimate, which sort as it does, and its visit.
    open: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Search {
    #[inline]
    fn offer(&mut self, visit: Visit, estimate: f64) {
        let index = self.visits.len() as u32;
        self.open.push(Reverse((estimate.to_bits(), index)));
        self.visits.push(visit);
    }

    /// Whether a way into `polygon` is shorter, to some of `places`, than each that has been followed.
    #[inline]
    fn saves(&self, polygon: u32, places: &[(DVec2, f64)], least_saving: f64) -> bool {
        let Entries { count, last, .. } = self.entries[polygon as usize];
        let rivals = std::iter::successors(Some(last), |&it| self.visits[it as usize].rival);
        let is_shortest = |&(place, length): &(DVec2, f64)| {
            let mut funnels = rivals.clone().map(|it| self.visits[it as usize].funnel);
            funnels.all(|rival| length + least_saving < self.strings.length_to(rival, place))
        };
        count == 0 || count < MAX_ENTRIES && places.iter().any(is_shortest)
    }

    /// Records that a visit is followed, unless earlier ones make it needless.
    #[inline]
    fn enter(&mut self, index: u32, is_small: bool, least_saving: f64) -> bool {
        let Visit {
            polygon, funnel, ..
        } = self.visits[index as usize];
        let Entries { count, last, .. } = self.entries[polygon as usize];
        if count > 0
            && (is_small || !self.saves(polygon, &self.strings.samples(funnel), least_saving))
        {
            return false;
        }
        self.visits[index as usize].rival = (count > 0).then_some(last);
        let entries = &mut self.entries[polygon as usize];
        (entries.count, entries.last) = (count + 1, index);
        true
    }
}

impl Walkable<'_> {
    /// The corners of a way between two spots, with both ends, by the kinds of link that `takes` allows.
    pub fn path(
        self,
        start: Spot,
        goal: Spot,
        takes: impl Fn(LinkKind) -> bool,
    ) -> Option<Vec<Corner>> {
        let mut search = Search {
            visits: Vec::new(),
            strings: Strings::default(),
            entries: vec![
                Entries {
                    count: 0,
                    last: 0,
                    best: f32::INFINITY
                };
                self.cuts.polygon_count(self.mesh)
            ],
            open: BinaryHeap::new(),
        };
        let first = Visit {
            polygon: start.polygon,
            parent: 0,
            entry: Entry::Start,
            funnel: search.strings.start(self.just_inside(start), 0.0),
            rival: None,
        };
        search.offer(first, 0.0);
        let target = goal.point.truncate();
        while let Some(Reverse((_, index))) = search.open.pop() {
            let polygon = search.visits[index as usize].polygon;
            if !search.enter(
                index,
                self.is_small(polygon),
                LEAST_SAVING * self.mesh.agent_radius,
            ) {
                continue;
            }
            if polygon == goal.polygon {
                return Some(self.retrace(&search.visits, index, start, goal));
            }
            self.offer_portals(&mut search, index, target);
            if !self.mesh.links.is_empty() {
                self.offer_links(&mut search, index, target, &takes);
            }
        }
        None
    }

    #[inline]
    fn is_small(self, polygon: u32) -> bool {
        f64::from(self.polygon(polygon).span) < SMALL * self.mesh.agent_radius
    }

    #[inline]
    fn offer_portals(self, search: &mut Search, parent: u32, goal: DVec2) {
        let Visit {
            polygon, funnel, ..
        } = search.visits[parent as usize];
        for (index, portal) in (0..).zip(&self.polygon(polygon).portals) {
            let is_small = self.is_small(portal.to);
            let entries = search.entries[portal.to as usize];
            if is_small && entries.count > 0
                || search.strings.came_by(funnel, portal)
                || self.polygon(portal.to).state != State::Open
            {
                continue;
            }
            let visit = Visit {
                polygon: portal.to,
                parent,
                entry: Entry::Portal(index),
                funnel: search.strings.pass(funnel, portal),
                rival: None,
            };
            let estimate = search.strings.length_to(visit.funnel, beyond(portal, goal));
            if !is_small || (estimate as f32) < entries.best {
                search.entries[portal.to as usize].best = estimate as f32;
                search.offer(visit, estimate);
            }
        }
    }

    fn offer_links(
        self,
        search: &mut Search,
        parent: u32,
        goal: DVec2,
        takes: impl Fn(LinkKind) -> bool,
    ) {
        let Visit {
            polygon, funnel, ..
        } = search.visits[parent as usize];
        for (index, link) in self.links_from(polygon, takes) {
            let [from, to] = [link.from.point, link.to.point];
            let walked = search.strings.length_to(funnel, from.truncate());
            let cost = walked + from.distance(to) + LINK_COST * self.mesh.agent_radius;
            let visit = Visit {
                polygon: link.to.polygon,
                parent,
                entry: Entry::Link(index as u32),
                funnel: search.strings.start(self.just_inside(link.to), cost),
                rival: None,
            };
            search.offer(visit, cost + to.truncate().distance(goal));
        }
    }

    /// The open links that start on a polygon and that `takes` allows, each with its index.
    pub(super) fn links_from(
        self,
        polygon: u32,
        takes: impl Fn(LinkKind) -> bool,
    ) -> impl Iterator<Item = (usize, MeshLink)> {
        let whole = self.polygon(polygon).cut_from.unwrap_or(polygon);
        let links = &self.mesh.links;
        let first = links.partition_point(|link| link.from.polygon < whole);
        (first..links.len())
            .take_while(move |&index| links[index].from.polygon == whole)
            .filter(move |&index| takes(links[index].kind))
            .filter_map(move |index| Some((index, self.link(index)?)))
            .filter(move |(_, link)| link.from.polygon == polygon)
    }

    /// A link with its ends on the cut mesh, or `None` if a barrier is in its way.
    fn link(self, index: usize) -> Option<MeshLink> {
        let link = self.mesh.links[index];
        let (from, to) = (self.relocate(link.from)?, self.relocate(link.to)?);
        (!self.cuts.blocks_link(index)).then_some(MeshLink { from, to, ..link })
    }

    /// Turns the visits that led to the goal into corners, one walked stretch at a time.
    fn retrace(self, visits: &[Visit], last: u32, start: Spot, goal: Spot) -> Vec<Corner> {
        let earlier = |visit: &&Visit| match visit.entry {
            Entry::Start => None,
            _ => Some(&visits[visit.parent as usize]),
        };
        let way: Vec<&Visit> = std::iter::successors(visits.get(last as usize), earlier).collect();
        let mut corners = vec![Corner {
            spot: start,
            link: None,
        }];
        let mut portals = Vec::new();
        for visit in way.into_iter().rev() {
            match visit.entry {
                Entry::Start => {}
                Entry::Portal(index) => {
                    let behind = self.polygon(visits[visit.parent as usize].polygon);
                    portals.push(behind.portals[index as usize]);
                }
                Entry::Link(index) => {
                    let link = self.link(index as usize).expect("the search took it");
                    self.walk_through(std::mem::take(&mut portals), link.from, &mut corners);
                    corners.push(Corner {
                        spot: link.to,
                        link: Some(link.kind),
                    });
                }
            }
        }
        self.walk_through(portals, goal, &mut corners);
        corners
    }
}
