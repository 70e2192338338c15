// Iterators that inline deeply, in a thread.
#[inline(never)]
fn work(seed: u64) -> u64 {
    let mut items: Vec<u64> = (1..2000u64).map(|i| i.wrapping_mul(seed) % 1009).collect();
    items.sort();
    items.iter().fold(seed, |sum, item| sum.rotate_left(5) ^ item)
}

fn main() {
    let thread = std::thread::spawn(|| (0..2000).fold(1, |seed, round| work(seed + round) >> 1));
    println!("{}", thread.join().unwrap());
}
