//! Listeners that write down what they hear, and answer some of it with commands.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;

use ingot_ffi::*;

use super::Sim;
use super::change::Change;
use super::choose::reaction;
use super::client::Client;
use super::dice::{Dice, mix};
use super::kinds::{Kind, Val};
use super::model::Row;
use crate::support::{desc, user};

const MOMENTS: [u32; 6] =
    [INGOT_ON_ADD, INGOT_ON_REMOVE, INGOT_ON_ADD, INGOT_ON_SEND, INGOT_ON_REPLACE, INGOT_ON_SET];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subscription {
    /// Tells listeners apart, and decides their commands.
    pub seed: u64,
    pub moment: u32,
    pub kind: Kind,
}

/// One entity's part in one call of a listener.
#[derive(Debug, PartialEq)]
pub struct Event {
    pub to: Subscription,
    pub entity: ingot_entity,
    pub val: Val,
    /// For `INGOT_ON_ADD`, the whole entity.
    pub row: Option<Box<Row>>,
}

pub struct Heard {
    pub event: Event,
    pub commands: Vec<Change>,
}

/// What all listeners of a world share.
#[derive(Default)]
pub struct Journal {
    pub heard: RefCell<Vec<Heard>>,
    /// How many more events may be answered, so that every cascade ends.
    pub budget: Cell<usize>,
    pub lost_commands: Cell<bool>,
}

pub struct Listener {
    client: *const Client,
    journal: Rc<Journal>,
    palette: Vec<Kind>,
    to: Subscription,
    answers: bool,
    handle: Cell<ingot_listener>,
    frees: Cell<u32>,
}

impl Listener {
    fn hear(&self, client: &Client, event: &ingot_event) {
        let Subscription { seed, moment, kind } = self.to;
        assert_eq!((event.kind, event.component), (moment, client.id(kind)));
        assert_eq!(event.entities.is_null(), moment == INGOT_ON_SEND);
        for i in 0..event.count {
            // SAFETY: an event that has entities has `count` of them.
            let entity = (moment != INGOT_ON_SEND).then(|| unsafe { *event.entities.add(i) });
            let entity = entity.unwrap_or(0);
            let val = client.read(kind, event.values, i);
            let row = (entity != 0).then(|| Box::new(client.row(entity)));
            assert!(row.as_ref().is_none_or(|row| row[kind].is_some_and(|cell| cell.val == val)));
            let mut commands = vec![];
            if self.answers && self.journal.budget.get() > 0 {
                self.journal.budget.update(|budget| budget - 1);
                let noise = mix(seed, entity ^ u64::from(val.payload));
                commands = reaction(&self.palette, seed, noise, entity.max(INGOT_GLOBALS));
                let recorded = client.record_all(event.commands, &commands);
                self.journal.lost_commands.update(|lost| lost || recorded < commands.len());
                commands.truncate(recorded);
            }
            let row = row.filter(|_| moment == INGOT_ON_ADD);
            let event = Event { to: self.to, entity, val, row };
            self.journal.heard.borrow_mut().push(Heard { event, commands });
        }
    }
}

unsafe extern "C" fn hear(user: *mut c_void, event: *const ingot_event) {
    // SAFETY: the simulation keeps the listener and the client for as long as it is subscribed.
    let (listener, event) = unsafe { (&*user.cast::<Listener>(), &*event) };
    // SAFETY: as above.
    let client = unsafe { &*listener.client };
    client.guard(|| listener.hear(client, event));
}

unsafe extern "C" fn count_free(user: *mut c_void) {
    // SAFETY: the simulation keeps the listener for longer than the world does.
    unsafe { &*user.cast::<Listener>() }.frees.update(|frees| frees + 1);
}

impl Sim {
    pub(super) fn listen_or_unlisten(&mut self, dice: &mut Dice) {
        let world = self.subject.world();
        if dice.below(5) < self.listeners.len() {
            let index = dice.below(self.listeners.len());
            let listener = self.listeners[index].clone();
            self.note(format_args!("unlisten {:x?}", listener.to));
            self.succeed(|_| named!(ingot_unlisten(world, listener.handle.get())));
            assert_eq!(listener.frees.get(), 1, "calls of free_user");
            self.listeners.remove(index);
            self.reference.subscriptions.remove(index);
            return;
        }
        let moment = dice.pick(&MOMENTS);
        let to = Subscription { moment, kind: dice.pick(&self.palette), seed: dice.seed() };
        let listener = Rc::new(Listener {
            client: &*self.subject,
            journal: self.journal.clone(),
            palette: self.palette.clone(),
            to,
            answers: !dice.one_in(3),
            handle: Cell::new(0),
            frees: Cell::new(0),
        });
        let desc = ingot_listener_desc {
            kind: moment,
            component: self.subject.id(to.kind),
            r#fn: Some(hear),
            user: user(&*listener),
            free_user: Some(count_free),
            ..desc()
        };
        self.note(format_args!("listen {to:x?}, answers: {}", listener.answers));
        self.listeners.push(listener.clone());
        self.succeed(|_| named!(ingot_listen(world, &desc, listener.handle.as_ptr())));
        assert_eq!(listener.frees.get(), 0, "calls of free_user");
        self.reference.subscriptions.push(to);
    }
}
