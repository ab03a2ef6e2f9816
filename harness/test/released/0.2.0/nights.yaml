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
 "turns": "off",
 "warmup": "0s",
 "duration": "1s",
 "blocks": 4,
 "seed": 1,
 "name": "nights",
 "reference": "5ceb7c7d62f66f99534b842eef5d1818b2d949be"
}
