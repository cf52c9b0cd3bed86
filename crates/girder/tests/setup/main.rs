//! `setup` and `doctor` through the real binary, in scratch homes. The paths are those of Linux.
#![cfg(target_os = "linux")]

mod agents;
mod damage;
mod doctor;
mod home;
mod memory;
mod ownership;
mod skills;
