//! The known keys, and the working copies of those that the current tick has touched.
//!
//! An entry keeps its state as it was when the tick began. The tick's evidence goes into a
//! [`Touch`], which can be redone any number of times and is committed when the tick ends.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::term::Cell;

/// The tick of a key that has had no evidence yet.
pub(super) const UNSTARTED: u64 = u64::MAX;
pub(super) const NONE: u32 = u32::MAX;

/// A state, and the last tick whose transition it has had.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dated<S> {
    pub state: S,
    pub tick: u64,
}

impl<S> Dated<S> {
    /// The transitions that are due by the end of `tick`.
    #[inline]
    pub fn ticks_until(&self, tick: u64) -> u64 {
        tick.saturating_sub(self.tick)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry<S> {
    pub key: SmallVec<[Cell; 2]>,
    pub known: Dated<S>,
    /// The last reading of each channel that needs it to write a percept.
    pub carried: Box<[Cell]>,
    pub touch: u32,
}

impl<S> Entry<S> {
    #[inline(always)]
    fn has(&self, key: &[Cell]) -> bool {
        match (&*self.key, key) {
            ([a], [x]) => a == x,
            ([a, b], [x, y]) => a == x && b == y,
            (own, _) => own == key,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Touch<S, R> {
    pub slot: u32,
    pub state: S,
    pub reading: Option<R>,
    /// The last tick with a reading before the latest frame, for `hold`.
    pub read_at: Option<u64>,
    /// Whether `state` has to be worked out again.
    pub stale: bool,
    pub frame: InFrame,
}

impl<S: Clone, R> Touch<S, R> {
    /// Puts the latest frame, which belongs to `tick`, behind it.
    #[inline]
    pub fn end_frame(&mut self, tick: u64) {
        if std::mem::replace(&mut self.frame, InFrame::NOTHING).sensed {
            self.read_at = Some(tick);
        }
    }

    #[cold]
    fn of(entry: &Entry<S>) -> Self {
        let state = entry.known.state.clone();
        Self { slot: 0, state, reading: None, read_at: None, stale: true, frame: InFrame::NOTHING }
    }
}

/// What the latest frame said of a key.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct InFrame {
    /// The first of its readings, as a place in that frame's list.
    pub first_reading: u32,
    /// The place of one of its percepts.
    #[serde(skip)]
    pub percept: u32,
    /// It was read, or seen to be absent.
    pub sensed: bool,
    /// `in_view` holds for it.
    pub watched: bool,
    /// A percept of it was no evidence and passes unchanged, so none may be added beside it.
    pub passes_raw: bool,
}

impl InFrame {
    pub const NOTHING: Self = Self {
        first_reading: NONE,
        percept: NONE,
        sensed: false,
        watched: false,
        passes_raw: false,
    };
}

/// Entries with a hash index by key.
pub(super) struct Keys<S> {
    pub entries: Vec<Entry<S>>,
    index: HashTable<u32>,
    hasher: RandomState,
}

#[inline(always)]
fn hash(hasher: &RandomState, key: &[Cell]) -> u64 {
    let mut hasher = hasher.build_hasher();
    // Whole numbers differ only in their high bits, which a multiplying hash spreads badly.
    let mut write = |&cell| hasher.write_u64(bytemuck::cast::<Cell, u64>(cell).rotate_left(28));
    match key {
        [a] => write(a),
        [a, b] => [a, b].into_iter().for_each(write),
        _ => key.iter().for_each(write),
    }
    hasher.finish()
}

impl<S> Keys<S> {
    pub fn new(entries: Vec<Entry<S>>) -> Self {
        let index = HashTable::with_capacity(entries.len());
        let mut keys = Self { entries, index, hasher: RandomState::default() };
        (0..keys.entries.len()).for_each(|slot| keys.index(slot));
        keys
    }

    fn index(&mut self, slot: usize) {
        let hash_of = |&slot: &u32| hash(&self.hasher, &self.entries[slot as usize].key);
        self.index.insert_unique(hash_of(&(slot as u32)), slot as u32, hash_of);
    }

    #[inline(always)]
    pub fn find(&self, key: &[Cell]) -> Option<usize> {
        for &slot in self.index.iter_hash(hash(&self.hasher, key)) {
            if self.entries[slot as usize].has(key) {
                return Some(slot as usize);
            }
        }
        None
    }

    pub fn insert(&mut self, key: &[Cell], known: Dated<S>) -> usize {
        self.entries.push(Entry { key: key.into(), known, carried: Box::default(), touch: NONE });
        self.index(self.entries.len() - 1);
        self.entries.len() - 1
    }
}

impl<S: Serialize> Serialize for Keys<S> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        self.entries.serialize(serializer)
    }
}

impl<'de, S: Deserialize<'de>> Deserialize<'de> for Keys<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::new)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table<S, R> {
    pub keys: Keys<S>,
    /// The first `live` belong to this tick. The others are kept for their memory.
    touches: Vec<Touch<S, R>>,
    live: usize,
}

impl<S: Clone, R> Table<S, R> {
    pub fn new() -> Self {
        Self { keys: Keys::new(Vec::new()), touches: Vec::new(), live: 0 }
    }

    #[inline]
    pub fn touches(&self) -> &[Touch<S, R>] {
        &self.touches[..self.live]
    }

    /// The entries and this tick's touches.
    #[inline]
    pub fn parts(&mut self) -> (&mut [Entry<S>], &mut [Touch<S, R>]) {
        (&mut self.keys.entries, &mut self.touches[..self.live])
    }

    /// The entry's touch in this tick, if it has one.
    #[inline]
    pub fn touch_of(&self, slot: usize) -> Option<&Touch<S, R>> {
        self.touches().get(self.keys.entries[slot].touch as usize)
    }

    /// The slot of `key`, which is the `nth` of a frame. Frames tend to repeat the order of their
    /// keys, and the touches still have that of the last tick.
    #[inline(always)]
    pub fn find_nth(&self, key: &[Cell], nth: usize) -> Option<usize> {
        if let Some(guess) = self.touches.get(nth).map(|touch| touch.slot as usize)
            && self.keys.entries.get(guess).is_some_and(|entry| entry.has(key))
        {
            return Some(guess);
        }
        self.keys.find(key)
    }

    /// The entry's touch in this tick, made if need be.
    #[inline(always)]
    pub fn touch(&mut self, slot: usize) -> &mut Touch<S, R> {
        self.visit(slot).1
    }

    /// The same with the entry.
    #[inline(always)]
    pub fn visit(&mut self, slot: usize) -> (&mut Entry<S>, &mut Touch<S, R>) {
        let entry = &mut self.keys.entries[slot];
        if entry.touch != NONE {
            let touch = &mut self.touches[entry.touch as usize];
            return (entry, touch);
        }
        if self.live == self.touches.len() {
            self.touches.push(Touch::of(entry));
        }
        let touch = &mut self.touches[self.live];
        (touch.slot, touch.read_at, touch.frame) = (slot as u32, None, InFrame::NOTHING);
        entry.touch = self.live as u32;
        self.live += 1;
        (entry, touch)
    }

    /// Ends the tick. `commit` is given each touch, and says whether it stays for the next tick.
    #[inline]
    pub fn end_tick(&mut self, mut commit: impl FnMut(&mut Dated<S>, &mut Touch<S, R>) -> bool) {
        for index in 0..std::mem::take(&mut self.live) {
            let touch = &mut self.touches[index];
            let entry = &mut self.keys.entries[touch.slot as usize];
            let stays = commit(&mut entry.known, touch);
            (touch.reading, touch.stale, entry.touch) = (None, true, NONE);
            if stays {
                entry.touch = self.live as u32;
                self.touches.swap(index, self.live);
                self.live += 1;
            }
        }
    }

    /// Drops the untouched entries that are `forgettable`.
    pub fn sweep(&mut self, mut forgettable: impl FnMut(&Entry<S>) -> bool) {
        let mut entries = std::mem::take(&mut self.keys.entries);
        entries.retain(|entry| entry.touch != NONE || !forgettable(entry));
        entries.shrink_to_fit();
        for (slot, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.touch != NONE) {
            self.touches[entry.touch as usize].slot = slot as u32;
        }
        self.touches.truncate(self.live);
        self.keys = Keys::new(entries);
    }
}
