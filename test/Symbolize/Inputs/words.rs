use std::collections::BTreeMap;

fn main() {
    let mut counts = BTreeMap::new();
    for word in std::env::args().flat_map(|text| text.into_bytes()) {
        *counts.entry(word).or_insert(0u32) += 1;
    }
    println!("{:?}", counts.iter().max_by_key(|entry| entry.1));
}
