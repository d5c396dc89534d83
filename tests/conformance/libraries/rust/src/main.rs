//! kafka-rust's default partitioner. It can only be called by a producer, which needs a topic's metadata, so a thread
//! answers that one request on loopback. No partition has a leader, so nothing is sent.

use std::io::{stdin, Read, Write};
use std::net::TcpListener;

use kafka::client::ProduceMessage;
use kafka::producer::{DefaultPartitioner, Partitioner, Producer, Record, Topics};

struct Printing(DefaultPartitioner);

impl Partitioner for Printing {
    fn partition(&mut self, topics: Topics<'_>, message: &mut ProduceMessage<'_, '_>) {
        self.0.partition(topics, message);
        println!("{}", message.partition);
    }
}

/// Metadata version 0: no brokers, and the topic "t".
fn serve_metadata(listener: TcpListener, count: i32) {
    let (mut client, _) = listener.accept().unwrap();
    let mut size = [0; 4];
    client.read_exact(&mut size).unwrap();
    let mut request = vec![0; u32::from_be_bytes(size) as usize];
    client.read_exact(&mut request).unwrap();
    let mut reply = [&request[4..8], b"\0\0\0\0", b"\0\0\0\x01", b"\0\0", b"\0\x01t", &count.to_be_bytes()].concat();
    for partition in 0..count {
        reply.extend([&[0; 2][..], &partition.to_be_bytes(), &(-1i32).to_be_bytes(), &[0; 8]].concat());
    }
    client.write_all(&[&(reply.len() as u32).to_be_bytes()[..], &reply].concat()).unwrap();
}

fn main() {
    let count = std::env::args().nth(2).unwrap().parse().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hosts = vec![listener.local_addr().unwrap().to_string()];
    std::thread::spawn(move || serve_metadata(listener, count));
    let mut producer = Producer::from_hosts(hosts).with_partitioner(Printing(Default::default())).create().unwrap();
    for hex in stdin().lines().map(Result::unwrap) {
        let key: Vec<u8> = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
        producer.send(&Record::from_key_value("t", key, "v")).unwrap_err();
    }
}
