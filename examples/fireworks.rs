//! Rockets rise and burst into sparks. The show is then rewound and played again, to the same end.
//!
//! `cargo run --example fireworks`, with `--features rayon` for several threads.

use ingot_ecs::{
    Commands, Component, DeltaTime, Entity, Info, Query, Result, Shared, System, World,
};

#[derive(Clone, Copy)]
struct Flight {
    height: f32,
    speed: f32,
}

impl Component for Flight {
    const INFO: Info<Self> = Info::<Self>::new("Flight").copied().hashed_by(|flight, state| {
        state.write_u32(flight.height.to_bits());
        state.write_u32(flight.speed.to_bits());
    });
}

#[derive(Clone, Copy, Hash)]
struct Rocket {
    sparks: u8,
}

impl Component for Rocket {
    const INFO: Info<Self> = Info::new("Rocket").copied().hashed();
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Colour(&'static str);

impl Component for Colour {
    const INFO: Info<Self> = Info::new("Colour").shared();
}

fn add_systems(world: &mut World) -> Result {
    let flying = Query::<(&mut Flight, DeltaTime)>::new(world)?;
    let fly = System::each("fly", &flying, |(flight, dt)| {
        flight.speed -= 9.8 * dt;
        flight.height += flight.speed * dt;
    });
    world.add_system(fly.fused())?;

    let rockets = Query::<(Entity, &Rocket, &Flight, Shared<Colour>, Commands)>::new(world)?;
    let burst = System::each("burst", &rockets, |(entity, rocket, flight, colour, commands)| {
        if flight.speed <= 0.0 {
            commands.destroy(entity);
            for spark in 0..rocket.sparks {
                commands.spawn((Flight { speed: spark.into(), ..*flight }, colour.clone()));
            }
        }
    });
    world.add_system(burst.fused()).map(drop)
}

fn play(world: &mut World) -> Result<u64> {
    (0..120).try_for_each(|_| world.update(1.0 / 60.0))?;
    Ok(world.checksum())
}

fn main() -> Result {
    let mut world = World::new();
    #[cfg(feature = "rayon")]
    world.set_dispatch(ingot_ecs::Rayon::global())?;
    add_systems(&mut world)?;
    world.spawn_many((0..3000_u16).map(|number| {
        let flight = Flight { height: 0.0, speed: 10.0 + f32::from(number) / 200.0 };
        (flight, Rocket { sparks: 12 }, Colour(["red", "green", "gold"][usize::from(number % 3)]))
    }))?;

    let start = world.snapshot()?;
    let checksum = play(&mut world)?;
    let coloured = Query::<Shared<Colour>>::new(&mut world)?;
    for colour in Vec::from_iter(world.shared_values::<Colour>().cloned()) {
        coloured.filter_shared(&mut world, Some(&colour))?;
        println!("{:>5}: {} in the air", colour.0, coloured.count(&world)?);
    }

    world.restore(&start)?;
    assert_eq!(play(&mut world)?, checksum);
    println!("both runs ended with the checksum {checksum:016x}");
    Ok(())
}
