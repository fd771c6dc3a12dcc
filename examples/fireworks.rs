//! Rockets rise and burst into sparks. The show is then rewound and played again, to the same end.
//!
//! `cargo run --example fireworks`, with `--features rayon` for several threads.

use ingot_ecs::{
    Commands, Component, DeltaTime, Entity, Query, Result, Shared, Singleton, System, World,
};

#[derive(Component, Clone, Copy)]
struct Flight {
    height: f32,
    speed: f32,
}

#[derive(Component, Clone)]
struct Rocket {
    spark_speeds: Vec<f32>,
}

#[derive(Component, Clone)]
#[ingot(shared)]
struct Colour(&'static str);

#[derive(Component, Clone, Copy)]
struct Gravity(f32);

fn add_systems(world: &mut World) -> Result {
    let flying = Query::<(&mut Flight, Singleton<Gravity>, DeltaTime)>::new(world)?;
    let fly = System::each("fly", &flying, |(flight, gravity, dt)| {
        flight.speed -= gravity.0 * dt;
        flight.height += flight.speed * dt;
    });
    world.add_system(fly.fused())?;

    let rockets = Query::<(Entity, &Rocket, &Flight, Shared<Colour>, Commands)>::new(world)?;
    let burst = System::each("burst", &rockets, |(entity, rocket, flight, colour, commands)| {
        if flight.speed <= 0.0 {
            commands.destroy(entity);
            for &speed in &rocket.spark_speeds {
                commands.spawn((Flight { speed, ..*flight }, colour.clone()));
            }
        }
    });
    world.add_system(burst.fused()).map(drop)
}

fn play(world: &mut World) -> Result<u64> {
    (0..120).try_for_each(|_| world.update(1.0 / 60.0))?;
    world.fingerprint()
}

fn main() -> Result {
    let mut world = World::new();
    #[cfg(feature = "rayon")]
    world.set_dispatch(ingot_ecs::Rayon::global())?;
    world.set_singleton(Gravity(9.8))?;
    add_systems(&mut world)?;
    world.spawn_many((0..3000_u16).map(|number| {
        let flight = Flight { height: 0.0, speed: 10.0 + f32::from(number) / 200.0 };
        let rocket = Rocket { spark_speeds: (0..number % 12).map(f32::from).collect() };
        (flight, rocket, Colour(["red", "green", "gold"][usize::from(number % 3)]))
    }))?;

    let start = world.snapshot()?;
    let fingerprint = play(&mut world)?;
    let coloured = Query::<Shared<Colour>>::new(&mut world)?;
    for colour in Vec::from_iter(world.shared_values::<Colour>().cloned()) {
        coloured.filter_shared(&mut world, Some(&colour))?;
        println!("{:>5}: {} in the air", colour.0, coloured.count(&world)?);
    }

    world.restore(&start)?;
    assert_eq!(play(&mut world)?, fingerprint);
    println!("both runs ended with the fingerprint {fingerprint:016x}");
    Ok(())
}
