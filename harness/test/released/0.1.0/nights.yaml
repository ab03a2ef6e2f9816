{
 "source": {
  "repo": "/home/tester/sim",
  "base": "master"
 },
 "variants": {
  "master": {}
 },
 "workloads": {
  "tpcb": {
   "builtin": "tpcb-like",
   "scale": 10
  }
 },
 "clients": [
  1
 ],
 "warmup": "0s",
 "duration": "1s",
 "blocks": 4,
 "seed": 1,
 "name": "nights",
 "reference": "be0e3643f30e4edde94b7605a631e1063a3bbcd1"
}
