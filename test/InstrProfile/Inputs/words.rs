fn weigh<T: Into<u64>>(value: T) -> u64 {
    match value.into() {
        0 => 7,
        n if n % 3 == 0 && n > 20 => n / 3,
        n => n + 1,
    }
}

fn main() {
    let count: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let steps: [&dyn Fn(u32) -> u64; 2] = [&|n| weigh(n), &|n| weigh(n as u8)];
    let steps = std::hint::black_box(steps);
    println!("{}", (0..count).map(|n| steps[(n % 5 / 4) as usize](n)).sum::<u64>());
}
